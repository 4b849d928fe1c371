import { Exit, type ExitCode } from "../error.ts";
import type { CoverageKind, SimulatorName } from "../task/schema.ts";
import type { VendorName } from "./hand-off.ts";

/** A simulator of the lab, or one that a task was handed off to. */
export type RunnerName = SimulatorName | VendorName;

export const TASK_VERDICTS = [
  "pass",
  "fail",
  "compile-error",
  "no-finish",
  "timeout",
  "disagree",
  "vacuous",
  "weak",
  "unsupported",
] as const;
export type TaskVerdict = (typeof TASK_VERDICTS)[number];

export interface Place {
  /** Relative to the task's folder; absolute for a library. */
  file?: string;
  line?: number;
  column?: number;
}

export interface Diagnostic extends Place {
  severity: "error" | "warning" | "note";
  /** Stable: docs/diagnostics.md lists the codes. */
  code: string;
  message: string;
  tool: RunnerName | "slang" | "airlab";
  /** high: the place is the fault. medium: the fault shows here. low: it may follow from an earlier error. */
  confidence: "high" | "medium" | "low";
  /** The text of the line. */
  source?: string;
  hint?: string;
  /** How many like it were folded into this one, itself included. */
  count?: number;
}

export interface RunSummary {
  simulator: RunnerName;
  verdict: TaskVerdict;
  test: string;
  seed: number;
  /** How variables with no initial value started. */
  powerup: "unknown" | "zero" | "one" | "random";
  /** Simulation time at which the testbench ended. */
  time?: string;
  /** The start and the end of what the run printed. */
  output: string;
  /** Where all of it is kept, with `out`. */
  log?: string;
}

/** Seeds of a test that no simulator ran. */
export interface LeftOutSeeds {
  test: string;
  /** Such as "3" or "10-20". */
  seeds: string[];
  /** failure: `check` stops at the first. limit: it runs 100. unseeded: the simulator would run the same each time. */
  why: "failure" | "limit" | "unseeded";
}

export type CoverageSummary = Record<CoverageKind, { covered: number; total: number }>;

export interface AssertionSummary extends Place {
  name: string;
  /** It passed at least once with its antecedent true. */
  exercised: boolean;
  /** Mutants caught; absent if that stage was not reached. */
  caught?: number;
}

export interface MutationSummary {
  tried: number;
  caught: number;
  survivors: (Place & { diff: string })[];
  /** How many of all possible bugs lie in lines that no test runs. None of those is tried. */
  unreached?: { count: number; of: number; lines: Place[] };
}

export interface CheckSummary extends Place {
  /** A `pattern` is the task's own, and has no place. A `test` is cocotb's, and has a name. */
  kind: "assertion" | "comparison" | "pattern" | "test";
  name?: string;
  /** Absent where airlab cannot tell, as for a concurrent assertion. */
  ran?: boolean;
}

/** What a pass rests on. */
export interface Basis {
  /** The ways in which the run could have failed. */
  checks: CheckSummary[];
  /** `by` is "$finish", "$stop" or "$exit", "completion" when every initial block ran to its end, or "cocotb". */
  ending: Place & { by: string; time?: string };
  /** The task declares that it checks nothing. */
  smoke?: true;
}

/** What `check --json` prints. */
export interface CheckResult {
  format: 1;
  verdict: TaskVerdict;
  /** The last stage that ran. A `pass` at "lint" says only that the sources are accepted. */
  stage: "lint" | "compile" | "run" | "vacuity" | "coverage" | "mutation";
  diagnostics: Diagnostic[];
  simulators: { name: RunnerName; verdict: TaskVerdict | "not-installed" | "set-aside" | "not-run" }[];
  runs: RunSummary[];
  leftOut?: LeftOutSeeds[];
  basis?: Basis;
  assertions?: AssertionSummary[];
  mutation?: MutationSummary;
  coverage?: CoverageSummary;
  /** The waveform that was written: one that was asked for, or with `out` that of a failure. */
  waves?: string;
  /** The folder that has the logs and the rest. */
  out?: string;
  /** The folder that was written for a simulator outside the lab. Nothing has run. */
  emitted?: string;
}

/** The part of a result that the stages fill in. */
export type StageResult = Omit<CheckResult, "format" | "simulators" | "runs">;

export function exitCodeOf(verdict: TaskVerdict): ExitCode {
  if (verdict === "pass") return Exit.yes;
  return verdict === "unsupported" ? Exit.couldNotRun : Exit.no;
}

/** The run's variables started at values that airlab made up. */
export const isMadeUp = (powerup?: RunSummary["powerup"]): boolean => powerup === "one" || powerup === "random";

export const isError = (diagnostic: Diagnostic): boolean => diagnostic.severity === "error";

export const isLintWarning = ({ severity, code }: Diagnostic): boolean =>
  severity === "warning" && /^(lint-|elaboration$|implicit-net$)/.test(code);

/** A finding of airlab's own; an error unless `more` says otherwise. */
export function finding(code: string, message: string, more: Partial<Diagnostic> = {}): Diagnostic {
  return { severity: "error", code, message, tool: "airlab", confidence: "high", ...more };
}
