import { writeAtomically } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import type { JournalEntry, JournalHead } from "./entry.ts";
import { markFile, readEntries, readMark } from "./segments.ts";

export type AttemptEntry = JournalEntry & { kind: "attempt" | "repeat" };

/** An audit's attempts are in its own report, and are often made on purpose. */
export const attemptsAmong = (entries: JournalEntry[]): AttemptEntry[] =>
  entries.filter((entry): entry is AttemptEntry => /^(attempt|repeat)$/.test(entry.kind) && !isOfAudit(entry));

export const gapsAmong = (entries: JournalEntry[]): JournalEntry[] =>
  entries.filter((entry) => entry.kind === "gap" && !isOfAudit(entry));

const isOfAudit = (entry: JournalEntry): boolean => "purpose" in entry && entry.purpose === "audit";

/** The entries since `down` or `journal` last showed any. */
export async function unseenEntries(home: Home): Promise<JournalEntry[]> {
  const [seen, head] = await Promise.all([readMark(home, "seen"), readMark(home, "head")]);
  return head.seq === seen.seq && head.seq > 0 ? [] : readEntries(home, seen.seq);
}

export async function markSeen(home: Home, entries: JournalHead[]): Promise<void> {
  const last = entries.at(-1);
  if (last) await writeAtomically(markFile(home, "seen"), JSON.stringify({ seq: last.seq, hash: last.hash }), 0o600);
}
