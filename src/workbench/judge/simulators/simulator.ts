import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Diagnostic, finding, isError, type RunnerName, type RunSummary } from "../../../shared/check/result.ts";
import type { SimulatorName, Task } from "../../../shared/task/schema.ts";
import type { JudgeJob } from "../job.ts";
import type { Ending, ProcessResult } from "../run/confined.ts";
import type { RunMessage } from "../run/transcript.ts";
import type { Dialect } from "../source/preprocess.ts";
import type { Unit } from "../source/unit.ts";

export type Conditions = Pick<RunSummary, "seed" | "powerup">;

/** A run that was made outside the lab. */
export interface RecordedRun {
  text: string;
  ending: Ending;
}

export interface Compiled {
  /** It can run only if none of these is an error. */
  diagnostics: Diagnostic[];
  /** Without the task's plusargs. `counts` is where any coverage is to go. */
  command(conditions: Conditions, counts: string): string[];
  /** If it has this, no command is run. */
  recorded?(test: string, conditions: Conditions): RecordedRun;
}

/** Source text by file name, in compile order. */
export type Texts = Map<string, string>;

/** For `first-edges`, each variable's first value is an edge, as it is from x in a simulator that has x. */
export type CompilePurpose = "check" | "mutant" | "vcd" | "fst" | "first-edges";

export interface Simulator<Name extends RunnerName = RunnerName> {
  name: Name;
  /** It is installed if this is on PATH. */
  program: string;
  dialect: Dialect;
  /** It has x and z. One that has not is run from several power-up states instead. */
  fourState: boolean;
  /** Its own lines, which are not the testbench's pass line: these anywhere, and all from the closing one on. */
  banner?: RegExp;
  closing?: RegExp;
  /** Further text for which `readLine` must be asked. */
  notable?: RegExp;
  /** Variables for its runs. */
  env?: Record<string, string>;
  /** Why it cannot run this task, whatever the sources say. They are then not even expanded for it. */
  declines?(job: JudgeJob): string | undefined;
  /** What it would accept but not check properly. Each is a diagnostic with the code "unsupported". */
  lacks(job: JudgeJob, unit: Unit): Diagnostic[];
  lint(job: JudgeJob, unit: Unit): Promise<Diagnostic[]>;
  compile(job: JudgeJob, unit: Unit, texts: Texts, purpose: CompilePurpose): Promise<Compiled>;
  /** Reads a line of a run. This can only find faults: a pass never rests on it. */
  readLine(line: string): RunMessage | undefined;
}

/** For sources that have none. cocotb's makefiles give this one, without which a Timer could not count nanoseconds. */
export const timescaleOf = ({ timescale, cocotb }: Task): string | undefined =>
  timescale ?? (cocotb.length > 0 ? "1ns/1ps" : undefined);

/** Writes the texts to a new folder. */
export function writeTexts(job: JudgeJob, texts: Texts): string {
  const folder = mkdtempSync(join(job.scratch, "build-"));
  for (const [name, text] of texts) writeFileSync(join(folder, name), text);
  return folder;
}

/** A tool that failed without a message that could be read must still count as having failed. */
export function withFailure(tool: SimulatorName, result: ProcessResult, diagnostics: Diagnostic[]): Diagnostic[] {
  if (result.exitCode === 0 || diagnostics.some(isError)) return diagnostics;
  const lines = `${result.errors}${result.output}`.split("\n").filter((line) => line.trim());
  const said = lines.find((line) => /error|undefined reference/i.test(line)) ?? lines.at(-1) ?? "It ran past a limit.";
  return [
    ...diagnostics,
    finding("tool-failed", `${tool} stopped: ${said.slice(0, 300)}`, { tool, confidence: "low" }),
  ];
}
