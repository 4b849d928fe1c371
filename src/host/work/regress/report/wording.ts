import type { Diagnostic } from "../../../../shared/check/result.ts";
import { DEFAULT_TEST } from "../../../../shared/task/tests.ts";
import type { RegressReport, RegressRun, TestTally } from "./report.ts";

export const runsText = (count: number): string => `${count} ${count === 1 ? "run" : "runs"}`;

/** Without the task if there is only one, and without the test if the task has none. */
export function titleOf({ tasks }: RegressReport, { task, test }: Pick<RegressRun, "task" | "test">): string {
  if (test === DEFAULT_TEST) return task;
  return tasks.length > 1 ? `${task} ${test}` : test;
}

export function runsByTest({ tests, runs }: RegressReport): [TestTally, RegressRun[]][] {
  let end = 0;
  return tests.map((tally) => {
    const start = end;
    end += tally.passed + tally.failed + tally.notRun;
    return [tally, runs.slice(start, end)];
  });
}

export const placeText = ({ file, line }: Diagnostic): string => [file, line].filter(Boolean).join(":");

/** What the verdict rests on. */
export function headlineOf({ runs, tasks, shard, notRepeated }: RegressReport): string {
  const countOf = (wanted: string): number => runs.filter(({ verdict }) => verdict === wanted).length;
  const [passed, notRun, unsupported] = [countOf("pass"), countOf("not-run"), countOf("unsupported")];
  const failed = runs.length - passed - notRun - unsupported;
  const notes = tasks.flatMap(({ diagnostics }) => diagnostics.map(({ code }) => code));
  const waived = notes.filter((code) => code === "waived").length;
  const clauses = [
    `${passed} of ${runsText(runs.length)}${shard ? ` of shard ${shard}` : ""} passed`,
    failed > 0 && `${failed} failed`,
    unsupported > 0 && `${unsupported} could not be judged`,
    notRun > 0 && `${notRun} did not happen`,
    tasks.some(({ verdict }) => verdict === "vacuous") && "an assertion never checked anything",
    tasks.some(({ verdict }) => verdict === "weak") && "the tests cover less than a task asks for",
    passed === runs.length && tasks.some(({ verdict }) => verdict === "incomplete") && "coverage could not be judged",
    notRepeated && `${notRepeated} from before the sources changed were not repeated`,
    waived > 0 && `${waived} waived`,
  ];
  return clauses.filter(Boolean).join(", ");
}

export const UNMEASURED =
  "Only Verilator's runs that passed count. It has no x or z, and counts nothing in a module or a generate block that is not elaborated. " +
  "Expressions, state machines, assertions, C and Python are not measured.";
