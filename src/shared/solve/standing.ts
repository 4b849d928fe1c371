import { type CheckResult, isError, type TaskVerdict } from "../check/result.ts";

const LADDER: TaskVerdict[] = [
  "unsupported",
  "compile-error",
  "timeout",
  "no-finish",
  "fail",
  "disagree",
  "vacuous",
  "weak",
  "pass",
];

/** Rounds in a row that reach no new state, after which the work has stalled. */
export const STALL_ROUNDS = 3;

const coveredIn = (coverage: CheckResult["coverage"]): number =>
  Object.values(coverage ?? {}).reduce((sum, { covered }) => sum + covered, 0);

function scoreOf({ verdict, stage, diagnostics, mutation, coverage }: CheckResult): number[] {
  // A broken rule fails before anything runs, and is no nearer to a pass than a syntax error.
  const rung = LADDER.indexOf(verdict === "fail" && stage === "lint" ? "compile-error" : verdict);
  const errors = diagnostics.filter(isError).reduce((sum, { count }) => sum + (count ?? 1), 0);
  return [rung, coverage && mutation ? 1 : 0, mutation?.caught ?? 0, coveredIn(coverage), -errors];
}

/** Positive if `one` is nearer to a pass than `other`. */
export function compareResults(one: CheckResult, other: CheckResult): number {
  const theirs = scoreOf(other);
  return (
    scoreOf(one)
      .map((score, at) => score - (theirs[at] ?? 0))
      .find((difference) => difference !== 0) ?? 0
  );
}

/** What is wrong, without the places: an edit that only moves an error down a line is no progress. */
export function stateOf({ verdict, diagnostics, mutation }: CheckResult): string {
  const errors = diagnostics.filter(isError).map(({ code, message, count }) => [code, message, count].join(" "));
  return JSON.stringify([verdict, mutation?.caught, errors.sort()]);
}

/** Whether each of the last rounds ended in a state that was seen before. This also catches going back and forth. */
export function hasStalled(states: string[]): boolean {
  const first = states.length - STALL_ROUNDS;
  return first > 0 && states.slice(first).every((state, at) => states.indexOf(state) < first + at);
}
