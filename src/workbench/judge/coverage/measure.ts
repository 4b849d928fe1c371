import { type CoverPoint, parseCoverage } from "../../../shared/check/coverage.ts";
import type { Keeper } from "../../../shared/check/kept-file.ts";
import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { Examination } from "../examine.ts";
import type { JudgeJob } from "../job.ts";
import { configOf } from "../simulators/verilator/waiver-files.ts";
import type { Unit } from "../source/unit.ts";
import { CoverageSum, withWholePaths } from "./merge.ts";

const COVERAGE_OFF = /\/[/*]\s*verilator\s+coverage_(block_)?off\b/;

export interface Measurement {
  points: CoverPoint[];
  /** Every run of every test has a share in them. */
  isWhole: boolean;
  /** Gives a keeper coverage.dat and coverage.info. */
  keepWith(keep: Keeper): Promise<void>;
}

/** The coverage of a check whose tests have passed. `tests` has each one's examinations. */
export async function measure(job: JudgeJob, tests: Examination[][]): Promise<Measurement> {
  const sum = new CoverageSum(job.scratch, job.signal);
  let isWhole = true;
  for (const examined of tests) {
    const runs = examined.flatMap(({ runs }) => runs).filter(({ powerup }) => powerup === "zero");
    isWhole &&= runs.length > 0 && runs.every(({ coverage }) => coverage !== undefined);
    for (const { coverage } of runs) if (coverage) await sum.add(coverage);
  }
  const text = await sum.text();
  const keepWith = async (keep: Keeper): Promise<void> => {
    const placed = new CoverageSum(job.scratch, job.signal);
    await placed.add(withWholePaths(text, job.snapshot.task.folder));
    await placed.keepWith(keep);
  };
  return { points: parseCoverage(text), isWhole, keepWith };
}

/** Whether the tests never ran a line. An `if` was reached if either arm was, and a line with no point counts as reached. */
export function unreachedIn(points: CoverPoint[]): (place: { file: string; line: number }) => boolean {
  const reached = new Map<string, boolean>();
  for (const { kind, name, file, line, lines, count } of points) {
    if (kind !== "line") continue;
    // Before an `else if` there is no point for the other arm.
    const own = name === "elsif" && count === 0 ? lines.filter((each) => each !== line) : [line, ...lines];
    for (const key of own.map((each) => `${file}:${each}`)) reached.set(key, reached.get(key) || count > 0);
  }
  return ({ file, line }) => reached.get(`${file}:${line}`) === false;
}

/** Names what keeps code out of the count, and what would in a file that is not editable. */
export function exclusionNotes({ snapshot, coverage }: JudgeJob, { parts, linesOf }: Unit): Diagnostic[] {
  if (coverage !== "all") return [];
  const note = (file: string, line: number, editable = false): Diagnostic => {
    const ignored = "An editable file cannot keep code out of the coverage. Use a file under `waivers`, or `edit: []`.";
    const [code, message] = editable ? ["still-counted", ignored] : ["waived", "This keeps code out of the coverage."];
    return finding(code, message, { severity: "note", file, line });
  };
  const design = parts.flatMap(({ origins }) => origins).filter(({ role }) => role === "design");
  const comments = [...new Map(design.map(({ file, editable }) => [file, editable]))].flatMap(([file, editable]) =>
    linesOf(file).flatMap((text, at) => (COVERAGE_OFF.test(text) ? note(file, at + 1, editable) : [])),
  );
  const commands = configOf(snapshot).filter(({ name }) => name === "coverage_off");
  return [...commands.map(({ file, line }) => note(file, line)), ...comments];
}
