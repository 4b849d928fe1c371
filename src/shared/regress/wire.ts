import type { JudgeOptions } from "../check/options.ts";
import type { WireSnapshot } from "../check/wire.ts";
import type { TestCase } from "../task/tests.ts";

export interface RunnerOptions extends Pick<JudgeOptions, "simulators" | "guardsCache"> {
  coverage: boolean;
  /** Runs at once. Default: one for each core. */
  jobs?: number;
  /** For all runs together. Default: most of what is free. */
  memoryBytes?: number;
}

/** The seeds of one test that are to run. */
export interface Batch extends Pick<TestCase, "name" | "keys"> {
  /** The host's number for the test. */
  id: number;
  seeds: number[];
  /** The test's first seed, which gets every simulator and the power-up runs. */
  lead: number;
  /** How many runs its build has in the whole regression. */
  runsOfBuild: number;
}

/** One line of the judge's standard input under --regress. It stays open after `end`: if it closes, the host is gone. */
export type RunnerRequest =
  | { format: number; options: RunnerOptions }
  | { name: string; snapshot: WireSnapshot; batches: Batch[] }
  | { end: true };

/** One line of its input under --merge: a task, and then the coverage file of each of its runs, packed, in base64. */
export type MergeRequest = { task: number; folder: string } | { packed: string };

export const PACKED_COVERAGE = "coverage.dat.gz";
