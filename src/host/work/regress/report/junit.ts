import { formatDiagnostic } from "../../../../shared/check/report.ts";
import { isError } from "../../../../shared/check/result.ts";
import { type JunitCase, junitFile, junitSuite } from "../../../text/junit.ts";
import type { RegressReport, RegressRun } from "./report.ts";
import type { TaskGrade } from "./task-grade.ts";

/** A run that did not happen is an error and not a skip, or a CI server would show a regression that was cut short as green. */
export function renderJunit({ tasks, runs, seconds }: RegressReport): string {
  const cases = new Map(tasks.map((grade) => [grade.task, ownCase(grade)]));
  for (const run of runs) cases.get(run.task)?.push(caseOf(run));
  const suites = [...cases].map(([task, own]) => junitSuite(task, task, own));
  return junitFile("airlab regress", seconds, suites);
}

function caseOf({ test, seed, verdict, error, command, log, seconds = 0 }: RegressRun): JunitCase {
  const result =
    verdict === "pass" ? "passed" : verdict === "not-run" || verdict === "unsupported" ? "error" : "failure";
  const text = [error ? `${verdict}: ${error}` : verdict, command && `repeat: ${command}`, log && `log: ${log}`];
  return {
    name: `${test} seed ${seed}`,
    result,
    text: text.filter(Boolean).join("\n"),
    milliseconds: Math.round(seconds * 1000),
  };
}

function ownCase({ verdict, diagnostics }: TaskGrade): JunitCase[] {
  const text = diagnostics.filter(isError).map(formatDiagnostic).join("\n");
  return text ? [{ name: "all runs together", result: verdict === "incomplete" ? "error" : "failure", text }] : [];
}
