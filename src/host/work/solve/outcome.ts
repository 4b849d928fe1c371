import type { Diagnostic, TaskVerdict } from "../../../shared/check/result.ts";
import { Exit } from "../../../shared/error.ts";
import type { Mode } from "../../../shared/solve/course.ts";
import { isPass, type Round } from "../../../shared/solve/rounds.ts";
import { compareResults } from "../../../shared/solve/standing.ts";
import type { Fault, Turn } from "../../../shared/solve/worker.ts";
import type { Field, SolveAttempt, Stop } from "./contest.ts";

/** How the work on one task ended. */
export interface SolveOutcome {
  task: string;
  /** On the best attempt's files, or else on the user's. Null if nothing was judged. */
  verdict: TaskVerdict | null;
  /** Of the attempt that `verdict` is about. */
  rounds: number;
  stopped: Exclude<Stop, "beaten">;
  /** Of the round that `verdict` is about, or else of the last. Absent if no model was asked. */
  mode?: Mode;
  /** How many replies were mended, continued or asked for again. */
  repairs: number;
  /** The user's files that were changed. */
  changed: string[];
  /** The best attempt's changes, and the folder that they apply in. */
  patch?: { file: string; folder: string };
  /** Changes that were stopped before they could be judged. */
  unjudged: string[];
  objection?: string;
  diagnostics: Diagnostic[];
  error?: Fault;
  attempts: number;
  tokens: Turn["tokens"];
  seconds: number;
  record?: string;
}

export const INTERRUPTED = 130;

/** The winner's last pass, or else the judged round with changes that came nearest to one. The later wins a tie. */
export function bestRound({ attempts, winner }: Field): Round | undefined {
  if (winner) return winner.rounds.findLast(isPass);
  return attempts
    .flatMap(({ rounds }) => rounds)
    .flatMap((round) => (round.patch && round.result ? { round, result: round.result } : []))
    .sort((one, other) => compareResults(one.result, other.result))
    .at(-1)?.round;
}

/** The attempt that speaks for a task. */
export function leadingAttempt(field: Field): SolveAttempt | undefined {
  const best = bestRound(field);
  const own = field.attempts.filter(({ stopped }) => stopped !== "beaten");
  const owner = field.attempts.find(({ rounds }) => best && rounds.includes(best));
  return field.winner ?? owner ?? own.find(({ error }) => !error) ?? own[0];
}

export function tokensOf(rounds: Round[]): Turn["tokens"] {
  const turns = rounds.flatMap(({ turn, reviews }) => [turn, ...reviews.map((review) => review.turn)]);
  const sum = (kind: "input" | "output") => turns.reduce((total, { tokens }) => total + tokens[kind], 0);
  return { input: sum("input"), output: sum("output") };
}

/** 0 only if every task now passes in the user's own files. */
export function exitCodeOf(outcomes: SolveOutcome[]): number {
  const codes = outcomes.map(({ stopped, error }) => {
    if (stopped === "interrupted") return INTERRUPTED;
    if (stopped === "unsupported") return Exit.couldNotRun;
    return error?.exitCode ?? (stopped === "pass" ? Exit.yes : Exit.no);
  });
  return Math.max(...codes);
}
