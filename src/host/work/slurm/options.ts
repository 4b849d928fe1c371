import { badInput } from "../../../shared/error.ts";
import { count } from "../../../shared/text/count.ts";

export interface SlurmFlags {
  slurm?: boolean;
  array?: string;
  sbatch?: string[];
}

export interface SlurmOptions {
  /** The most jobs in the array. */
  size: number;
  /** The user's own options for sbatch. */
  more: string[];
}

const OWN = /^(--(array|wrap|wait|requeue|chdir|test-only|clusters?)(=|$)|-[aWDM])/;

export function slurmOptions({ slurm, array, sbatch = [] }: SlurmFlags): SlurmOptions | undefined {
  if (!slurm && (array || sbatch.length > 0)) throw badInput("--array and --sbatch are for Slurm.", "Add --slurm.");
  const odd = sbatch.find((option) => !/^(--[a-z][\w-]*(=.*)?|-[A-Za-z]\S*)$/s.test(option) || OWN.test(option));
  if (odd !== undefined) {
    throw badInput(
      `--sbatch cannot be "${odd.slice(0, 100)}".`,
      "Give one option each time, as in --sbatch=--partition=sim. airlab itself sets the array, and waits for it.",
    );
  }
  return slurm ? { size: count("--array", array ?? "8", 1000), more: sbatch } : undefined;
}
