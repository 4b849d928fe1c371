import type { Command } from "commander";
import { repeated } from "./repeated.ts";

export function withSlurmFlags(command: Command): Command {
  return command
    .option("--slurm", "submit the work to Slurm as a job array, wait for it, and merge the results")
    .option("--array <n>", "the most jobs in that array (default: 8)")
    .option("--sbatch <option>", "an option for sbatch, as in --sbatch=--partition=sim; may be repeated", repeated);
}
