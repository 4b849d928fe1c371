import pLimit from "p-limit";
import type { CheckResult } from "../../../shared/check/result.ts";
import { Exit } from "../../../shared/error.ts";
import type { Round } from "../../../shared/solve/rounds.ts";
import type { Fault } from "../../../shared/solve/worker.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";

const MAX_AT_ONCE = 4;

/** The lab's Ollama answers one request at a time. An outside server queues what it cannot take yet. */
export const defaultParallel = (isOutside: boolean): number => (isOutside ? MAX_AT_ONCE : 1);

/** Why work ended. `unsupported`: no edit could help. `beaten`: another attempt passed first. */
export type Stop = "pass" | "rounds" | "time" | "stall" | "unsupported" | "beaten" | "interrupted" | "error";

export interface SolveAttempt {
  number: number;
  model?: string;
  rounds: Round[];
  /** Absent while it runs. */
  stopped?: Stop;
  error?: Fault;
  /** What tried to reach a network from its lab. Absent if the sentinel could not be asked. */
  blocked?: string[];
}

export interface AttemptBrief {
  snapshot: TaskSnapshot;
  /** The task's AGENTS.md, if it has one. */
  instructions?: Buffer;
  /** Files of the snapshot that only the judge gets. */
  hidden?: string[];
}

/** What the attempts at one task share. */
export interface Contest extends AttemptBrief {
  /** The verdict on the user's files. The first attempt gets it, before its agent starts, and so warms its cache. */
  baseline(judge: () => Promise<CheckResult>): Promise<CheckResult>;
  /** Aborts when the result no longer matters. */
  over: AbortSignal;
  /** Called as soon as an attempt has ended, before its lab is removed. */
  ended(attempt: SolveAttempt): void;
  save(): Promise<void>;
}

export interface Field {
  /** Those that have started. */
  attempts: SolveAttempt[];
  baseline?: CheckResult;
  winner?: SolveAttempt;
}

type Shared = Pick<Contest, "baseline" | "over" | "ended">;

/** Runs up to `bestOf` attempts, and fills in `field`. The first pass wins, and the rest are stopped. */
export async function runContest(
  field: Field,
  { bestOf, parallel, signal }: { bestOf: number; parallel: number; signal: AbortSignal },
  run: (attempt: SolveAttempt, shared: Shared) => Promise<void>,
): Promise<void> {
  const over = new AbortController();
  let baseline: Promise<CheckResult> | undefined;
  const shared: Shared = {
    over: over.signal,
    async baseline(judge) {
      baseline ??= judge();
      field.baseline = await baseline;
      return field.baseline;
    },
    ended(attempt) {
      if (attempt.stopped === "pass") field.winner ??= attempt;
      // These would end every other attempt in the same way.
      const isFinal = attempt.stopped === "unsupported" || attempt.error?.exitCode === Exit.badInput;
      if (field.winner || isFinal) over.abort();
    },
  };
  const limit = pLimit(parallel);
  const start = async (index: number) => {
    if (over.signal.aborted || signal.aborted) return;
    const attempt: SolveAttempt = { number: index + 1, rounds: [] };
    field.attempts.push(attempt);
    await run(attempt, shared);
  };
  await Promise.all(Array.from({ length: bestOf }, (_, index) => limit(start, index)));
}
