import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import { type JournalEntry, type JournalHead, NO_ENTRY } from "./entry.ts";

// The journal on disk: files of JSON lines, each named by the number of its first entry.

const headSchema = z.object({ seq: z.number().int().nonnegative(), hash: z.string() });
const entrySchema = z.looseObject({ ...headSchema.shape, prev: z.string(), kind: z.string(), time: z.string() });
const HASH_FIELD = /,"hash":"sha256:[0-9a-f]{64}"\}$/;

export const segmentFile = (home: Home, firstSeq: number): string =>
  join(home.journal, `${String(firstSeq).padStart(12, "0")}.jsonl`);

/** Oldest first. */
export async function listSegments(home: Home): Promise<string[]> {
  const names = (await ifPresent(readdir(home.journal))) ?? [];
  return names.sort().flatMap((name) => (/^\d{12}\.jsonl$/.test(name) ? join(home.journal, name) : []));
}

export async function linesOf(segment: string): Promise<string[]> {
  return ((await ifPresent(readText(segment))) ?? "").split("\n").filter(Boolean);
}

/** The hash of an entry is that of its line without the hash, which comes last. */
export const hashOfLine = (line: string): string => hashOf(line.replace(HASH_FIELD, "}"));

export function parseEntry(line: string): JournalEntry | undefined {
  try {
    const entry = JSON.parse(line);
    return entrySchema.safeParse(entry).success ? entry : undefined;
  } catch {
    return undefined;
  }
}

/** The entries after the one numbered `after`, oldest first. Lines that are not entries are left to `verifyJournal`. */
export async function readEntries(home: Home, after = 0): Promise<JournalEntry[]> {
  const segments = await listSegments(home);
  const from = segments.findLastIndex((file) => file <= segmentFile(home, after + 1));
  const lines = await Promise.all(segments.slice(Math.max(from, 0)).map(linesOf));
  return lines.flat().flatMap((line) => {
    const entry = parseEntry(line);
    return entry && entry.seq > after ? entry : [];
  });
}

/** `head` is the last entry that was written, which shows a journal that was cut short. `seen` the last that was shown. */
export const markFile = (home: Home, name: "head" | "seen"): string => join(home.journal, `${name}.json`);

export function readMark(home: Home, name: "head" | "seen"): Promise<JournalHead> {
  return readText(markFile(home, name))
    .then((text) => headSchema.parse(JSON.parse(text)))
    .catch(() => NO_ENTRY);
}
