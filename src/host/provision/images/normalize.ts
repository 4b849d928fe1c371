import { createHash } from "node:crypto";
import { closeSync, openSync, readSync, writeSync } from "node:fs";
import { posix } from "node:path";
import { Parser, type ReadEntry } from "tar";
import { type TarEntry, tarBlocks } from "../../system/tar-blocks.ts";

/** An entry whose content lies in a spool file. */
export interface IndexedEntry extends Omit<TarEntry, "content"> {
  offset?: number;
  hash?: string;
}

const CHUNK = 1 << 20;

/** Lists a tar's entries by path, with each file's hash. `keep` gets the files' bytes, in the order of `offset`. */
export async function indexTar(
  tar: AsyncIterable<Buffer>,
  keep: (chunk: Buffer) => void = () => {},
): Promise<Map<string, IndexedEntry>> {
  const entries = new Map<string, IndexedEntry>();
  const clean = (path: string) => posix.normalize(`/${path}`).replace(/^\/|\/$/g, "");
  let offset = 0;
  let failure: unknown;
  function onReadEntry(entry: ReadEntry): void {
    const { type, size, linkpath = "", mode = 0 } = entry;
    const path = clean(entry.path);
    const original = type === "Link" ? entries.get(clean(linkpath)) : undefined;
    if (original) entries.set(path, { ...original, path });
    else if (type === "Directory") entries.set(path, { path, type, mode });
    else if (type === "SymbolicLink") entries.set(path, { path, type, mode: 0o777, linkpath });
    else if (type === "File") {
      const file: IndexedEntry = { path, type, mode, size, offset };
      const hasher = createHash("sha256");
      entries.set(path, file);
      offset += size;
      entry.on("end", () => Object.assign(file, { hash: hasher.digest("hex") }));
      entry.on("data", keep).on("data", (chunk) => hasher.update(chunk));
    } else failure ??= new Error(`${path} is a ${type}, which an image cannot hold`);
    entry.resume();
  }
  const parser = new Parser({ strict: true, onReadEntry });
  parser.on("error", (error) => (failure ??= error));
  // Every entry flows, so the parser has dealt with a chunk by the time that `write` returns.
  for await (const chunk of tar) parser.write(chunk);
  parser.end();
  if (failure) throw failure;
  return entries;
}

/**
 * The layer that puts an engine's archive of one file or folder at `target`. Engines differ in order, times,
 * owners and hard links, so the entries are sorted, and files are linked exactly when they are equal.
 */
export async function* normalizedLayer(
  archive: AsyncIterable<Buffer>,
  target: string,
  spoolFile: string,
): AsyncGenerator<Buffer> {
  const spool = openSync(spoolFile, "w+");
  function keep(chunk: Buffer): void {
    for (let done = 0; done < chunk.length; ) done += writeSync(spool, chunk, done);
  }
  async function* read(offset: number, size: number): AsyncGenerator<Buffer> {
    for (let done = 0; done < size; done += CHUNK) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK, size - done));
      if (readSync(spool, chunk, 0, chunk.length, offset + done) < chunk.length)
        throw new Error("the archive was cut short");
      yield chunk;
    }
  }
  try {
    const place = (path: string) => posix.join("/", target, ...path.split("/").slice(1)).replace(/^\/|\/$/g, "");
    const entries = [...(await indexTar(archive, keep)).values()]
      .map((entry) => ({ ...entry, path: place(entry.path) }))
      .filter(({ path }) => path !== "")
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    const firstWith = new Map<string, string>();
    yield* tarBlocks(
      entries.map(({ hash, offset = 0, ...entry }): TarEntry => {
        if (!entry.size) return entry;
        const linkpath = firstWith.get(`${hash} ${entry.mode}`);
        if (linkpath) return { path: entry.path, type: "Link", mode: entry.mode, linkpath };
        firstWith.set(`${hash} ${entry.mode}`, entry.path);
        return { ...entry, content: read(offset, entry.size) };
      }),
    );
  } finally {
    closeSync(spool);
  }
}
