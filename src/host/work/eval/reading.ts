import { isError } from "../../../shared/check/result.ts";
import { isPass } from "../../../shared/solve/rounds.ts";
import type { Fault } from "../../../shared/solve/worker.ts";
import type { Field } from "../solve/contest.ts";
import type { SolveOutcome } from "../solve/outcome.ts";
import type { EvalSample } from "./journal.ts";
import type { Draw } from "./plan.ts";

export interface Solved {
  outcome: SolveOutcome;
  field: Field;
}

/** What a run says: about the model, about the task, or nothing. */
export type Reading = { sample: EvalSample } | { reason: string } | { error: Fault };

const UNFINISHED: Fault = { message: "The run did not end.", remedy: "Run it again.", exitCode: 3 };

export function readingOf({ candidate, task, options }: Draw, { outcome, field }: Solved): Reading {
  const { verdict, stopped, rounds, tokens, record, mode } = outcome;
  if (stopped === "error" || stopped === "interrupted") return { error: outcome.error ?? UNFINISHED };
  if (field.baseline?.verdict === "pass") return { reason: "it passes untouched" };
  if (stopped === "unsupported") {
    const why = field.baseline?.diagnostics.find(isError)?.message ?? verdict;
    return { reason: `no edit can make it pass: ${why}` };
  }
  const played = field.attempts.flatMap((attempt) => attempt.rounds);
  const solved = stopped === "pass" && played.some(isPass);
  const passedFirst = solved && played.some((round) => round.number === 1 && isPass(round));
  const about = { model: candidate.model, task: task.problem.name, seed: options.seed, mode };
  return {
    sample: { ...about, passedFirst, solved, verdict, stopped, rounds, tokens, seconds: outcome.seconds, record },
  };
}
