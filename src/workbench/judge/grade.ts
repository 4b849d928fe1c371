import type { AssertionSummary, Diagnostic, Outcome } from "../../shared/check/result.ts";
import type { Examination } from "./examine.ts";
import type { Job } from "./job.ts";
import { mutate } from "./mutation.ts";
import { vacuityFaults, weaknessFaults } from "./rules/grading.ts";

/** The vacuity and mutation stages, for a task that has passed its runs. */
export async function grade(job: Job, examined: Examination[], outcome: Outcome): Promise<Outcome> {
  const { task } = job.snapshot;
  const hasAssertions = task.assertions.length > 0;
  // Icarus compiles a mutant in a fiftieth of the time, and never runs a task that has assertions.
  const base = examined.find(({ simulator }) => simulator.name === "icarus") ?? examined[0];
  if (!base || !(hasAssertions || task.mutation)) return outcome;

  const summarize = (catches?: Map<number, number>): AssertionSummary[] =>
    base.program.sites
      .flatMap(({ graded, name, file, line, column }, site) => {
        const exercised = base.runs.some(
          ({ transcript, powerup }) => transcript.held.has(site) && powerup === base.runs[0]?.powerup,
        );
        return graded ? [{ name, file, line, column, exercised, caught: catches && (catches.get(site) ?? 0) }] : [];
      })
      .reverse();
  const staged = (
    stage: Outcome["stage"],
    ifFaulty: Outcome["verdict"],
    faults: Diagnostic[],
    assertions: AssertionSummary[],
  ): Outcome => ({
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
