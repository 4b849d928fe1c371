import { appendFile, mkdir, open, rm } from "node:fs/promises";
import { ifPresent, writeAtomically } from "../../../shared/system/files.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { exclusively } from "../../system/mutex.ts";
import { type JournalEntry, type JournalEvent, type JournalHead, userName } from "./entry.ts";
import { linesOf, listSegments, markFile, parseEntry, readMark, segmentFile } from "./segments.ts";
import { sendToSyslog } from "./syslog.ts";

const JOURNAL_LIMITS = { segmentBytes: 4 * 2 ** 20, segments: 16 };
/** More than the longest entry. */
const TAIL_BYTES = 256 * 1024;

/** Without `time`, it happened now. */
export type TimedEvent = JournalEvent & { time?: number };

/** Adds to the journal, and returns its new head. */
export function writeJournal(job: Job, ...events: TimedEvent[]): Promise<JournalHead> {
  return holdingJournal(job, () => appendEvents(job, events));
}

/** What happened is recorded after Ctrl-C too. */
export function holdingJournal<T>(job: Job, work: () => Promise<T>): Promise<T> {
  return exclusively({ ...job, signal: new AbortController().signal }, "journal", work);
}

/** For a caller that holds the journal. */
export async function appendEvents(job: Job, events: TimedEvent[], limits = JOURNAL_LIMITS): Promise<JournalHead> {
  const { home } = job;
  await mkdir(home.journal, { recursive: true, mode: 0o700 });
  const segments = await listSegments(home);
  const tail = await readTail(home, segments.at(-1));
  let { head } = tail;
  const isFull = !tail.torn && tail.bytes >= limits.segmentBytes;
  const file = (!isFull && segments.at(-1)) || segmentFile(home, head.seq + 1);
  const dropped = isFull ? segments.slice(0, Math.max(0, segments.length + 1 - limits.segments)) : [];

  const first: TimedEvent[] = [];
  if (tail.torn)
    first.push({ kind: "gap", why: "An entry was cut off, by a crash or a full disk.", torn: hashOf(tail.torn) });
  const last = parseEntry((await linesOf(dropped.at(-1) ?? "")).at(-1) ?? "");
  if (last) first.push({ kind: "dropped", through: { seq: last.seq, hash: last.hash } });

  const user = userName();
  const entries = [...first, ...events].map(({ time = Date.now(), ...event }): JournalEntry => {
    const body = { format: 1 as const, seq: head.seq + 1, time: new Date(time).toISOString(), user, ...event };
    const linked = { ...body, prev: head.hash };
    head = { seq: body.seq, hash: hashOf(JSON.stringify(linked)) };
    return { ...linked, hash: head.hash };
  });
  const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  await appendFile(file, tail.isOpen && !isFull ? `\n${lines}` : lines, { mode: 0o600, flush: true });
  await writeAtomically(markFile(home, "head"), JSON.stringify(head), 0o600);
  for (const old of dropped) await rm(old);
  await sendToSyslog(job, entries);
  return head;
}

interface Tail {
  head: JournalHead;
  bytes: number;
  /** The last line has no end. */
  isOpen: boolean;
  /** That line, if it is no entry. */
  torn?: string;
}

/** The chain goes on from the last entry that was written, so entries that were cut from the end stay missed. */
async function readTail(home: Home, segment?: string): Promise<Tail> {
  const marked = await readMark(home, "head");
  const handle = segment && (await ifPresent(open(segment)));
  if (!handle) return { head: marked, bytes: 0, isOpen: false };
  try {
    const { size } = await handle.stat();
    const length = Math.min(size, TAIL_BYTES);
    const { buffer } = await handle.read(Buffer.alloc(length), 0, length, size - length);
    const lines = buffer.toString().split("\n");
    const rest = lines.at(-1) ?? "";
    const last = parseEntry(lines.findLast(parseEntry) ?? "");
    const head = last && last.seq > marked.seq ? { seq: last.seq, hash: last.hash } : marked;
    return { head, bytes: size, isOpen: rest !== "", torn: rest && !parseEntry(rest) ? rest : undefined };
  } finally {
    await handle.close();
  }
}
