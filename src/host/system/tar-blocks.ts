import { Header, Pax } from "tar";

export interface TarEntry {
  path: string;
  type: "File" | "Directory" | "SymbolicLink" | "Link";
  mode: number;
  linkpath?: string;
  size?: number;
  content?: AsyncIterable<Buffer> | Buffer[];
}

const BLOCK = 512;
/** The time of every file and image. It is not zero, which some programs take for "no time". */
export const FIXED_TIME = new Date("2025-01-01T00:00:00Z");

/** A tar whose bytes do not depend on the time, the user or the umask. Missing parent folders are added. */
export async function* tarBlocks(entries: AsyncIterable<TarEntry> | Iterable<TarEntry>): AsyncGenerator<Buffer> {
  const folders = new Set<string>();
  for await (const entry of entries) {
    const parts = entry.path.split("/");
    for (let depth = 1; depth < parts.length; depth++) {
      const path = parts.slice(0, depth).join("/");
      if (!folders.has(path)) yield* header({ path, type: "Directory", mode: 0o755 });
      folders.add(path);
    }
    if (entry.type === "Directory") folders.add(entry.path);
    yield* header(entry);
    yield* entry.content ?? [];
    const padding = (BLOCK - ((entry.size ?? 0) % BLOCK)) % BLOCK;
    if (padding > 0) yield Buffer.alloc(padding);
  }
  yield Buffer.alloc(2 * BLOCK);
}

function* header({ path: name, type, mode, linkpath, size = 0 }: TarEntry): Generator<Buffer> {
  const path = type === "Directory" ? `${name}/` : name;
  const block = Buffer.alloc(BLOCK);
  const needsPax = new Header({ path, type, mode, linkpath, size, uid: 0, gid: 0, mtime: FIXED_TIME }).encode(block);
  if (needsPax) yield new Pax({ path, linkpath, size, mtime: FIXED_TIME }).encode();
  yield block;
}
