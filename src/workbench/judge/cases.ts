import type { JudgeOptions } from "../../shared/check/options.ts";
import type { Task } from "../../shared/task/schema.ts";
import { casesOf, chooseCases, seedsOf, type TestCase } from "../../shared/task/tests.ts";

/** How many seeds of a test one check runs. */
export const MAX_SEEDS = 100;

/** The tests that a check is asked for, each with its seeds. */
export function chosenCases(
  task: Task,
  { test, seed }: Pick<JudgeOptions, "test" | "seed">,
): (TestCase & { seeds: number[] })[] {
  return chooseCases(casesOf(task), { tests: test === undefined ? [] : [test] }).map((each) => ({
    ...each,
    seeds: seed === undefined ? seedsOf(each.seeds) : [seed],
  }));
}
