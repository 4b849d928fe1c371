import { randomUUID } from "node:crypto";
import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { JudgeOptions } from "../../../shared/check/options.ts";
import { type Diagnostic, finding, isError } from "../../../shared/check/result.ts";
import { isFile } from "../../../shared/task/paths.ts";
import type { Examination } from "../examine.ts";
import { dumpEdits } from "../instrument/dumps.ts";
import { type Program, programTexts } from "../instrument/program.ts";
import { judgeRun } from "../rules/run-verdict.ts";
import { keepFile } from "../run/keep.ts";
import { simulate, WAVES } from "../run/simulate.ts";
import type { Compiled } from "../simulators/simulator.ts";

type Format = "vcd" | "fst";
export interface Recording {
  /** In the job's scratch folder. */
  file?: string;
  diagnostics: Diagnostic[];
}

const traced = new WeakMap<Program, Partial<Record<Format, Promise<Compiled>>>>();

/** Repeats an examination's last run if that failed, or else its first, so that dumping cannot affect the verdict. */
export async function recordWaves(examination: Examination, format: Format): Promise<Recording> {
  const { job, simulator, program, runs } = examination;
  const run = runs.find(({ verdict }) => verdict !== "pass") ?? runs[0];
  if (!run) return { diagnostics: [] };
  const builds = traced.get(program) ?? {};
  traced.set(program, builds);
  builds[format] ??= simulator.compile(
    job,
    program.unit,
    programTexts(program, dumpEdits(program.unit, job.snapshot.task.top, `${WAVES}.${format}`)),
    format,
  );
  const compiled = await builds[format];
  const warned = (code: string, message: string): Diagnostic[] => [finding(code, message, { severity: "warning" })];
  const none = { diagnostics: warned("no-waves", `${simulator.name} wrote no waveform.`) };
  if (compiled.diagnostics.some(isError)) return none;

  const file = join(job.scratch, `${randomUUID()}.${format}`);
  const quiet = { ...job, keep: undefined };
  // The run is not stopped at its failures, which would lose the end of the file.
  const again = await simulate(quiet, { ...examination, compiled }, run, { waves: file, maxFailures: Infinity });
  if (!isFile(file)) return none;
  const { first } = judgeRun(job.snapshot.task, program, again, simulator.name);
  if (first?.error.message === run.first?.error.message) return { file, diagnostics: [] };
  const message =
    "The run went another way when it was repeated for its waveform. Look for a race, or raise `timeout`.";
  return { file, diagnostics: warned("other-waves", message) };
}

/** A check's waveform: the one that was asked for, or else that of a failure whose results are kept. */
export async function wavesOfCheck(
  examined: Examination[],
  { waves }: JudgeOptions,
): Promise<{ waves?: string; kept?: string; diagnostics: Diagnostic[] }> {
  const ran = examined.filter(({ runs }) => runs.length > 0);
  const failed = ran.find(({ verdict }) => verdict !== "pass");
  const seedOf = (one?: Examination): number | undefined => one?.runs.find(({ verdict }) => verdict !== "pass")?.seed;
  // Icarus compiles in a fiftieth of the time.
  const chosen = ran.findLast((one) => seedOf(one) === seedOf(failed));
  if (waves && chosen) {
    const { file, diagnostics } = await recordWaves(chosen, /\.fst$/i.test(waves) ? "fst" : "vcd");
    if (!file) return { diagnostics };
    mkdirSync(dirname(waves), { recursive: true });
    copyFileSync(file, waves);
    return { waves, diagnostics };
  }
  const format = failed?.job.snapshot.task.waves ?? "vcd";
  if (!failed?.job.keep || format === "none") return { diagnostics: [] };
  const { file, diagnostics } = await recordWaves(failed, format);
  const kept = `${seedOf(failed) ?? failed.runs[0]?.seed}/waves.${format}`;
  if (file) keepFile(failed.job.keep, kept, file);
  return { kept: file && kept, diagnostics };
}
