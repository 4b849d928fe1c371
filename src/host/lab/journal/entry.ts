import { userInfo } from "node:os";
import type { SpooledAttempt } from "../../../shared/traffic/spool.ts";

/** Why a lab was started. `work` and `compose` are the lab that stays up. */
export const PURPOSES = ["work", "compose", "judge", "check", "solve", "audit", "trial", "serve"] as const;
export type Purpose = (typeof PURPOSES)[number];

interface OfLab {
  /** The same in every entry about one lab. */
  lab: string;
  purpose: Purpose;
  workspace?: string;
}

/** What the journal can hold. None of it is a prompt, a source or a command line. */
export type JournalEvent =
  | ({ kind: "start"; file: string; mounts: string[]; relay?: string } & OfLab)
  | ({ kind: "stop" } & OfLab)
  | ({ kind: "attempt" | "repeat" } & OfLab & SpooledAttempt)
  | ({ kind: "gap"; why: string; torn?: string } & Partial<OfLab>)
  | { kind: "changed"; workspace: string; files: string[] }
  | { kind: "relay"; state: "started" | "stopped"; url: string }
  | { kind: "web"; state: "started" | "stopped"; workspace: string; port: number }
  | { kind: "approval"; file: string; changes: string[] }
  | { kind: "install"; version: string; signature: string; signer?: string; result: string }
  | { kind: "rollback"; version: string; replaced: string }
  | { kind: "audit"; verdict: string; workload: string; attempts: number }
  | { kind: "dropped"; through: JournalHead };

/** One entry, and with it every entry before. */
export interface JournalHead {
  seq: number;
  hash: string;
}

export type JournalEntry = JournalEvent & JournalHead & { format: 1; time: string; user: string; prev: string };

export const NO_ENTRY: JournalHead = { seq: 0, hash: "" };

/** An account from a directory service may have no name that this process can look up. */
export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

/** Keeps a list that the lab can lengthen from filling the journal. */
export function firstOf(items: string[], most = 100): string[] {
  const kept = items.slice(0, most).map((item) => item.slice(0, 500));
  return items.length > most ? [...kept, `and ${items.length - most} more`] : kept;
}
