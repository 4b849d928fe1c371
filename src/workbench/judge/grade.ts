import { coverageFaults, gapNotes, summarizeCoverage, unmeasuredFaults } from "../../shared/check/coverage.ts";
import type { JudgeOptions } from "../../shared/check/options.ts";
import {
  type AssertionSummary,
  type Diagnostic,
  finding,
  isError,
  type StageResult,
} from "../../shared/check/result.ts";
import { joinedAssertions, vacuityFaults } from "../../shared/check/vacuity.ts";
import { mutates, type Task } from "../../shared/task/schema.ts";
import { assertionsIn } from "./assertion-tally.ts";
import { measure, unreachedIn } from "./coverage/measure.ts";
import type { Examination } from "./examine.ts";
import type { JudgeJob } from "./job.ts";
import { mutate } from "./mutation.ts";
import { unreachedNotes, weaknessFaults } from "./rules/grading.ts";

export const isGraded = (task: Task): boolean => task.assertions.length > 0 || mutates(task) || Boolean(task.coverage);

/**
 * The vacuity, coverage and mutation stages, for a task whose tests have passed. `tests` has each one's examinations.
 * Without `grades`, coverage is only reported.
 */
export async function grade(
  job: JudgeJob,
  tests: Examination[][],
  passed: StageResult,
  { grades, coverage: asked, keep }: JudgeOptions & { grades: boolean },
): Promise<StageResult> {
  const { task } = job.snapshot;
  const hasAssertions = task.assertions.length > 0;
  const measured = job.coverage === "all" || (job.coverage && grades) ? await measure(job, tests) : undefined;
  const points = measured?.points ?? [];
  let outcome = passed;
  if (job.coverage === "all" && measured?.isWhole) {
    const gaps = gapNotes(points, asked?.gaps ?? 0);
    outcome = { ...outcome, coverage: summarizeCoverage(points), diagnostics: [...gaps, ...outcome.diagnostics] };
    if (keep) await measured.keepWith(keep);
  } else if (asked && !task.coverage) {
    const unmeasured = finding("not-measured", "Only Verilator measures coverage, and it did not run.");
    outcome = { ...outcome, diagnostics: [{ ...unmeasured, severity: "warning" }, ...outcome.diagnostics] };
  }
  if (!grades) return outcome;

  // Icarus compiles a mutant in a fiftieth of the time, and never runs a task that has assertions.
  const bases = tests.flatMap(
    (examined) => examined.find(({ simulator }) => simulator.name === "icarus") ?? examined[0] ?? [],
  );
  const assertions = joinedAssertions(bases.flatMap(assertionsIn));
  const summarize = (catches?: Map<string, number>): AssertionSummary[] =>
    assertions.map(({ key, ...summary }) => ({ ...summary, caught: catches && (catches.get(key) ?? 0) }));
  /** Enters a stage, and says whether the task got through it. */
  const passes = (stage: StageResult["stage"], ifFaulty: StageResult["verdict"], said: Diagnostic[]): boolean => {
    const { basis, ...rest } = outcome;
    const diagnostics = [...said, ...outcome.diagnostics];
    outcome = said.some(isError)
      ? { ...rest, stage, diagnostics, verdict: ifFaulty }
      : { ...outcome, stage, diagnostics };
    return outcome.verdict === "pass";
  };

  if (hasAssertions) {
    outcome = { ...outcome, assertions: summarize() };
    if (!passes("vacuity", "vacuous", vacuityFaults(assertions, task.assertions))) return outcome;
  }
  if (task.coverage) {
    const unmeasured = unmeasuredFaults(task.coverage, outcome.diagnostics, Boolean(measured?.isWhole));
    if (!passes("coverage", "unsupported", unmeasured)) return outcome;
    if (!passes("coverage", "weak", coverageFaults(points, task.coverage))) return outcome;
  }
  if (!mutates(task)) return outcome;
  const { catches, ...mutation } = await mutate(job, bases, unreachedIn(measured?.isWhole ? points : []));
  outcome = { ...outcome, mutation, ...(hasAssertions && { assertions: summarize(catches) }) };
  const faults = weaknessFaults(summarize(catches), mutation, task);
  passes("mutation", "weak", [...faults, ...unreachedNotes(mutation)]);
  return outcome;
}
