import type { AssertionSummary, Diagnostic, StageResult } from "../../shared/check/result.ts";
import type { Examination } from "./examine.ts";
import type { JudgeJob } from "./job.ts";
import { mutate } from "./mutation.ts";
import { vacuityFaults, weaknessFaults } from "./rules/grading.ts";

/** The vacuity and mutation stages, for a task that has passed its runs. */
export async function grade(job: JudgeJob, examined: Examination[], outcome: StageResult): Promise<StageResult> {
  const { task } = job.snapshot;
  const hasAssertions = task.assertions.length > 0;
  // Icarus compiles a mutant in a fiftieth of the time, and never runs a task that has assertions.
  const base = examined.find(({ simulator }) => simulator.name === "icarus") ?? examined[0];
  if (!base || !(hasAssertions || task.mutation)) return outcome;

  const summarize = (catches?: Map<number, number>): AssertionSummary[] =>
    base.program.checkpoints
      .flatMap(({ graded, name, file, line, column }, checkpoint) => {
        const exercised = base.runs.some(
          ({ transcript, powerup }) => transcript.held.has(checkpoint) && powerup === base.runs[0]?.powerup,
        );
        return graded
          ? [{ name, file, line, column, exercised, caught: catches && (catches.get(checkpoint) ?? 0) }]
          : [];
      })
      .reverse();
  const staged = (
    stage: StageResult["stage"],
    ifFaulty: StageResult["verdict"],
    faults: Diagnostic[],
    assertions: AssertionSummary[],
  ): StageResult => ({
    ...outcome,
    stage,
    verdict: faults.length > 0 ? ifFaulty : "pass",
    diagnostics: [...faults, ...outcome.diagnostics],
    ...(hasAssertions && { assertions }),
  });

  const vacuous = hasAssertions ? vacuityFaults(summarize(), task.assertions) : [];
  if (vacuous.length > 0 || task.mutation === 0) return staged("vacuity", "vacuous", vacuous, summarize());
  const { catches, ...mutation } = await mutate(job, base);
  return {
    ...staged("mutation", "weak", weaknessFaults(summarize(catches), mutation, task.mutation), summarize(catches)),
    mutation,
  };
}
