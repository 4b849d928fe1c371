import { type CoverPoint, parseCoverage } from "../../../shared/check/coverage.ts";
import type { Keeper } from "../../../shared/check/kept-file.ts";
import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { Examination } from "../examine.ts";
import type { JudgeJob } from "../job.ts";
import { configOf } from "../simulators/verilator/waiver-files.ts";
import type { Unit } from "../source/unit.ts";
import { CoverageSum, withWholePaths } from "./merge.ts";
import { COVERAGE_OFF } from "./points.ts";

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

/** Names what keeps code out of the count. */
export function exclusionNotes({ snapshot, coverage }: JudgeJob, { parts }: Unit): Diagnostic[] {
  if (coverage !== "all") return [];
  const commands = configOf(snapshot).filter(({ name }) => name === "coverage_off");
  const comments = parts.flatMap(({ text, origins }) =>
    text.includes("coverage_")
      ? text.split("\n").flatMap((line, at) => (line.search(COVERAGE_OFF) >= 0 && origins[at]) || [])
      : [],
  );
  const note = (code: string, message: string, { file, line }: { file: string; line: number }): Diagnostic =>
    finding(code, message, { severity: "note", file, line });
  const [waived, ignored] = [
    "This keeps code out of the coverage.",
    "An editable file cannot keep code out of a required share. Put coverage_off in a file under `waivers`.",
  ];
  return [
    ...commands.map((command) => note("waived", waived, command)),
    ...comments
      .filter(({ role }) => role === "design")
      .map((at) =>
        at.editable && snapshot.task.coverage ? note("still-counted", ignored, at) : note("waived", waived, at),
      ),
  ];
}
