import { basename } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { holdingJournal } from "./append.ts";
import { type JournalHead, NO_ENTRY } from "./entry.ts";
import { hashOfLine, linesOf, listSegments, parseEntry, readMark } from "./segments.ts";

/** A head that something outside the journal remembers. */
export interface Witness extends JournalHead {
  name: string;
}

export interface JournalVerification {
  ok: boolean;
  problems: string[];
  head: JournalHead;
}

const MAX_PROBLEMS = 20;

/** Follows the chain from its first entry to its last, and holds it to each witness. The caller holds the journal. */
export async function verifyJournal(home: Home, witnesses: Witness[] = []): Promise<JournalVerification> {
  const problems: string[] = [];
  const hashes = new Map<number, string>();
  const starts = [NO_ENTRY];
  let [first, head]: [JournalHead | undefined, JournalHead] = [undefined, NO_ENTRY];

  for (const segment of await listSegments(home)) {
    const lines = await linesOf(segment);
    for (const [index, line] of lines.entries()) {
      const entry = parseEntry(line);
      if (!entry) {
        const next = parseEntry(lines[index + 1] ?? "");
        if (!(next?.kind === "gap" && next.torn === hashOf(line)))
          problems.push(`Line ${index + 1} of ${basename(segment)} is not an entry.`);
        continue;
      }
      if (hashOfLine(line) !== entry.hash) problems.push(`Entry ${entry.seq} has been changed.`);
      if (!first) first = { seq: entry.seq - 1, hash: entry.prev };
      else if (entry.seq !== head.seq + 1) problems.push(`Entry ${entry.seq} comes after entry ${head.seq}.`);
      else if (entry.prev !== head.hash)
        problems.push(`Entry ${entry.seq} was written after another entry ${head.seq}.`);
      if (entry.kind === "dropped") starts.push(entry.through);
      head = { seq: entry.seq, hash: entry.hash };
      hashes.set(entry.seq, entry.hash);
    }
  }

  const start = first ?? NO_ENTRY;
  if (!starts.some(({ seq, hash }) => seq === start.seq && hash === start.hash))
    problems.push(`The entries before entry ${start.seq + 1} are gone, and airlab did not drop them.`);
  for (const { seq, hash, name } of [{ ...(await readMark(home, "head")), name: "head.json" }, ...witnesses]) {
    if (seq <= start.seq || hashes.get(seq) === hash) continue;
    problems.push(`${name} knows an entry ${seq}, which ${hashes.has(seq) ? "was another" : "is gone"}.`);
  }
  return { ok: problems.length === 0, problems: problems.slice(0, MAX_PROBLEMS), head };
}

export const ALTERED_REMEDY =
  "Keep it as evidence. To start anew, run `airlab down`, and move journal and reports out of AIRLAB_HOME.";

export async function requireWholeJournal(job: Job): Promise<JournalHead> {
  const { ok, problems, head } = await holdingJournal(job, () => verifyJournal(job.home));
  if (ok) return head;
  throw new AirlabError(`The journal has been altered or damaged. ${problems[0]}`, ALTERED_REMEDY);
}
