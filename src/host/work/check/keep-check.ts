import { basename } from "node:path";
import type { Keeper } from "../../../shared/check/kept-file.ts";
import { formatResult } from "../../../shared/check/report.ts";
import { type CheckResult, isMadeUp } from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { type JunitCase, junitFile, junitSuite } from "../../text/junit.ts";
import { COVERAGE_FILES, RESULT_FILES, type ResultsFolder } from "../results/folder.ts";

/** Runs a check whose logs, files and result go to a folder, in place of what was there. */
export async function keepCheck(
  folder: ResultsFolder,
  task: Task,
  run: (keep: Keeper) => Promise<CheckResult>,
): Promise<CheckResult> {
  folder.removeReports();
  folder.remove("runs");
  const started = Date.now();
  const isSum = (file: string): boolean => Object.values<string>(COVERAGE_FILES).includes(file);
  const kept = new Set<string>();
  const found = await run((piece) => {
    kept.add(piece.file);
    folder.keep({ ...piece, file: isSum(piece.file) ? piece.file : `runs/${piece.file}` });
  });
  const placeOf = (file?: string): string | undefined =>
    file && kept.has(file) ? folder.pathOf(`runs/${file}`) : file;
  const result = {
    ...found,
    runs: found.runs.map((each) => ({ ...each, log: placeOf(each.log) })),
    waves: placeOf(found.waves),
    out: folder.path,
  };
  folder.write(RESULT_FILES.json, `${JSON.stringify(result, null, 2)}\n`);
  folder.write(RESULT_FILES.junit, junitOf(basename(task.folder), result, (Date.now() - started) / 1000));
  return result;
}

/** The first case is the verdict, which no run alone shows. */
function junitOf(name: string, result: CheckResult, seconds: number): string {
  const { verdict, stage, runs, leftOut = [] } = result;
  const whole = verdict === "pass" ? "passed" : verdict === "unsupported" ? "error" : "failure";
  const cases: JunitCase[] = [
    { name: "verdict", result: stage === "lint" && verdict === "pass" ? "skipped" : whole, text: formatResult(result) },
    ...runs.map(({ test, seed, simulator, powerup, verdict, log }): JunitCase => {
      const start = isMadeUp(powerup) ? `, from ${powerup}` : "";
      const result = verdict === "pass" ? "passed" : "failure";
      return { name: `${test} seed ${seed} on ${simulator}${start}`, result, text: `${verdict}: ${log}` };
    }),
    ...leftOut.map(
      ({ test, seeds }): JunitCase => ({
        name: `${test} seeds ${seeds.join(", ")}`,
        result: "skipped",
        text: "not run",
      }),
    ),
  ];
  return junitFile("airlab check", seconds, [junitSuite(name, name, cases)]);
}
