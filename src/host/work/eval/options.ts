import { badInput } from "../../../shared/error.ts";
import { count } from "../../../shared/text/count.ts";
import { type SlurmFlags, type SlurmOptions, slurmOptions } from "../slurm/options.ts";
import { type Flags, type SolveOptions, solveOptions } from "../solve/options.ts";
import type { TaskChoice } from "./suites/choose.ts";

export interface EvalOptions {
  models: string[];
  samples: number;
  /** Also one bare request for each sample. */
  baseline: boolean;
  fresh: boolean;
  choice: TaskChoice;
  slurm?: SlurmOptions;
  /** With the seed of the first sample. */
  solve: SolveOptions & { seed: number };
}

/** The flags as they were typed. */
export interface EvalFlags
  extends SlurmFlags,
    Pick<Flags, "maxRounds" | "timeout" | "silence" | "endpoint" | "mode" | "seed"> {
  model?: string[];
  samples?: string;
  task?: string[];
  first?: string;
  baseline?: boolean;
  fresh?: boolean;
}

export function evalOptions({ model = [], samples = "1", task = [], first, ...flags }: EvalFlags): EvalOptions {
  for (const name of model) solveOptions({ model: name });
  const { seed = 1, ...solve } = solveOptions(flags);
  if (flags.baseline && solve.mode === "plain")
    throw badInput("With --mode plain, the baseline would be the same request.", "Leave out one of the two.");
  return {
    models: model.map((name) => name.trim()),
    samples: count("--samples", samples, 1000),
    baseline: Boolean(flags.baseline),
    fresh: Boolean(flags.fresh),
    choice: { patterns: task, first: first === undefined ? undefined : count("--first", first, 1_000_000) },
    solve: { ...solve, seed },
    slurm: slurmOptions(flags),
  };
}
