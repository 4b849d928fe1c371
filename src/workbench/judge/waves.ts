import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { finding, isError, type StageResult } from "../../shared/check/result.ts";
import { isFile } from "../../shared/task/paths.ts";
import type { Examination } from "./examine.ts";
import { dumpEdits } from "./instrument/dumps.ts";
import { programTexts } from "./instrument/program.ts";
import type { JudgeJob } from "./job.ts";
import { simulate, WAVES } from "./run/simulate.ts";

/** Repeats the most telling run with dumping on, so that the waveform cannot affect the verdict. */
export async function recordWaves(
  job: JudgeJob,
  examined: Examination[],
  file: string,
  { diagnostics }: StageResult,
): Promise<Partial<StageResult>> {
  const ran = examined.filter(({ runs }) => runs.length > 0).toReversed();
  const chosen = ran.find(({ verdict }) => verdict !== "pass") ?? ran[0];
  const run = chosen?.runs.find(({ verdict }) => verdict !== "pass") ?? chosen?.runs[0];
  if (!chosen || !run) return {};
  const { simulator, program } = chosen;
  const texts = programTexts(program, dumpEdits(program.unit, job.snapshot.task.top, WAVES));
  const compiled = await simulator.compile(job, program.unit, texts, "waves");
  const made = join(job.scratch, WAVES);
  // The run is not stopped at its failures, which would lose the end of the file.
  if (!compiled.diagnostics.some(isError))
    await simulate(job, { ...chosen, compiled }, run, { waves: made, maxFailures: Infinity });
  if (!isFile(made)) {
    return {
      diagnostics: [
        ...diagnostics,
        finding("no-waves", `${simulator.name} wrote no waveform.`, { severity: "warning" }),
      ],
    };
  }
  mkdirSync(dirname(file), { recursive: true });
  copyFileSync(made, file);
  return { waves: file };
}
