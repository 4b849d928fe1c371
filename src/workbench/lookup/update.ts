import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { LookupResult } from "../../shared/lookup/wire.ts";
import { IMAGE } from "../../shared/policy/image.ts";
import type { Progress } from "../../shared/progress.ts";
import { hashOf } from "../../shared/system/hash.ts";
import { isInside } from "../../shared/system/inside.ts";
import { isFile } from "../../shared/task/paths.ts";
import type { PassageIndex } from "./passage-index.ts";
import { kindOf, readDocument, refusalOf } from "./read.ts";

export interface Updating {
  progress: Progress;
  signal?: AbortSignal;
}

/** Indexes the files that have changed, and no other. Returns the first file that has each document. */
export async function updateIndex(
  index: PassageIndex,
  files: string[],
  { progress, signal }: Updating,
): Promise<{ paths: Map<string, string>; unread: LookupResult["unread"] }> {
  const known = index.files();
  const unread: LookupResult["unread"] = [];
  const stamps = files.flatMap((file) => {
    const { size = 0, mtimeMs, ctimeMs, ino } = statSync(file, { throwIfNoEntry: false }) ?? {};
    const why = refusalOf(file, size);
    if (why) unread.push({ file, why });
    // An image's files all have one time, but a new image gives them new inodes.
    return why ? [] : { file, stamp: `${size} ${mtimeMs} ${ctimeMs} ${ino}` };
  });
  const changed = stamps.filter(({ file, stamp }) => known.get(file)?.stamp !== stamp);
  const own = changed.filter(({ file }) => !isInside(IMAGE.manuals, file) && !isInside(IMAGE.share, file)).length;
  if (own > 0) progress({ type: "step", text: `Indexing ${own} ${own === 1 ? "file" : "files"}` });

  const take = async (file: string, stamp: string): Promise<void> => {
    signal?.throwIfAborted();
    const bytes = await readFile(file).catch(() => undefined);
    if (!bytes) return void unread.push({ file, why: "Not searched: the lab may not read it." });
    const document = `${kindOf(file)} ${hashOf(bytes)}`;
    index.put(file, stamp, document, index.has(document) ? undefined : await readDocument(file, bytes, signal));
  };
  const limit = pLimit(availableParallelism());
  await Promise.all(changed.map(({ file, stamp }) => limit(take, file, stamp)));
  const gone = [...known.keys()].filter((file) => !isFile(file));
  if (changed.length + gone.length > 0) index.drop(gone);

  const now = index.files();
  const paths = new Map<string, string>();
  for (const { file, stamp } of stamps) {
    const entry = now.get(file);
    if (entry?.stamp === stamp && !paths.has(entry.document)) paths.set(entry.document, file);
  }
  for (const [document, why] of index.choose([...paths.keys()])) unread.push({ file: paths.get(document) ?? "", why });
  return { paths, unread: unread.sort((a, b) => (a.file < b.file ? -1 : 1)) };
}
