import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { Header, Pax } from "tar";

/** One entry of a build context. With no `content`, it is a folder. */
export interface ContextFile {
  path: string;
  /** Stands for the content in a stage's key. */
  hash: string;
  executable?: boolean;
  /** The bytes, or the path of a file that has them. It is asked for only when a stage must be built. */
  content?: () => Promise<Buffer | string>;
}

const BLOCK = 512;
/** Not zero, which some programs take for "no time". */
const MTIME = new Date("2025-01-01T00:00:00Z");

/** A tar of these files whose bytes do not depend on the time, the user or the umask. */
export function tarStream(files: ContextFile[]): Readable {
  return Readable.from(blocks(files), { objectMode: false });
}

async function* blocks(files: ContextFile[]): AsyncGenerator<Buffer> {
  const written = new Set<string>();
  for (const file of files) {
    const parts = file.path.split("/");
    for (let depth = 1; depth <= parts.length - (file.content ? 1 : 0); depth++) {
      const folder = `${parts.slice(0, depth).join("/")}/`;
      if (!written.has(folder)) yield* header(folder, 0o755, 0);
      written.add(folder);
    }
    const content = await file.content?.();
    if (content === undefined) continue;
    const size = typeof content === "string" ? (await stat(content)).size : content.length;
    yield* header(file.path, file.executable ? 0o755 : 0o644, size);
    if (typeof content === "string") yield* createReadStream(content, { highWaterMark: 1 << 20 });
    else yield content;
    yield Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
  }
  yield Buffer.alloc(2 * BLOCK);
}

function* header(path: string, mode: number, size: number): Generator<Buffer> {
  const type = path.endsWith("/") ? "Directory" : "File";
  const block = Buffer.alloc(BLOCK);
  const needsPax = new Header({ path, mode, size, type, uid: 0, gid: 0, mtime: MTIME }).encode(block);
  if (needsPax) yield new Pax({ path, size, mtime: MTIME }).encode();
  yield block;
}
