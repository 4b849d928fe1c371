import type { CheckResult } from "../check/result.ts";
import type { Round } from "./rounds.ts";
import { compareResults, hasStalled, STALL_ROUNDS, stateOf } from "./standing.ts";

/** `text` has no tools. `plain` is one request with no verdict and no loop. `auto` starts as one of the first two. */
export const MODES = ["auto", "tools", "text", "plain"] as const;
export type Mode = Exclude<(typeof MODES)[number], "auto">;

/** `fall-back` goes on without tools, and `afresh` from the user's files, with a model that remembers nothing. */
export type Move = "go-on" | "fall-back" | "afresh" | "stall";

/** What follows a round that did not pass. Each of `rounds` has its result. */
export function nextMove(rounds: Round[], baseline: CheckResult, mayFallBack: boolean): Move {
  const last = rounds.at(-1) as Round;
  const sample = rounds.filter(({ sample }) => sample === last.sample);
  const results = [baseline, ...sample.map(({ result }) => result as CheckResult)];
  const states = results.map(stateOf);
  if (last.mode === "tools") {
    const isIdle =
      sample.length >= 2 && last.patch === (sample.at(-3)?.patch ?? "") && last.patch === sample.at(-2)?.patch;
    if (mayFallBack && (last.turn.error || last.wasInWords || isIdle || hasStalled(states))) return "fall-back";
    if (!hasStalled(states)) return "go-on";
  } else {
    // A reply that was refused gets one more round, which says why.
    const isCorrectable = last.refusals.length > 0 && !sample.at(-2)?.refusals.length;
    const isNew = states.indexOf(states.at(-1) as string) === states.length - 1;
    if (isCorrectable || (isNew && hasAdvanced(results.slice(1)) && !ignoresVerdicts(rounds))) return "go-on";
  }
  return onlyRepeats(rounds, last.sample) ? "stall" : "afresh";
}

/** Whether one of the last two results is the best yet. */
function hasAdvanced(results: CheckResult[]): boolean {
  const earlier = results.slice(0, -2);
  return results.slice(-2).some((result) => earlier.every((other) => compareResults(result, other) > 0));
}

/** A small model may answer each verdict with the code that it was shown. Its time is better spent on new samples. */
function ignoresVerdicts(rounds: Round[]): boolean {
  const hasChanged = rounds.flatMap(({ mode, sample, patch, refusals }, at) => {
    const before = rounds[at - 1];
    return mode === "text" && before?.sample === sample && refusals.length === 0 ? patch !== before.patch : [];
  });
  return hasChanged.length > 0 && !hasChanged.includes(true);
}

/** Whether the last samples gave, word for word, only what had been seen. Then no other will differ. */
function onlyRepeats(rounds: Round[], latest: number): boolean {
  const answers = rounds.map(({ turn, patch }) => JSON.stringify([turn.said, patch]));
  const first = rounds.findIndex(({ sample }) => sample > latest - STALL_ROUNDS);
  return first > 0 && answers.every((answer, at) => at < first || answers.indexOf(answer) < at);
}
