import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { type TarEntry, tarBlocks } from "./tar-blocks.ts";

/** One entry of a build context. With no `content`, it is a folder. */
export interface ContextFile {
  path: string;
  /** Stands for the content in a stage's key. */
  hash: string;
  executable?: boolean;
  /** Makes it a symbolic link to this. */
  link?: string;
  /** The bytes, or the path of a file that has them. It is asked for only when a stage must be built. */
  content?: () => Promise<Buffer | string>;
}

export function tarStream(files: ContextFile[]): Readable {
  return Readable.from(tarBlocks(entriesOf(files)), { objectMode: false });
}

async function* entriesOf(files: ContextFile[]): AsyncGenerator<TarEntry> {
  for (const { path, executable, link, content: read } of files) {
    const content = await read?.();
    const file = { path, type: "File", mode: executable ? 0o755 : 0o644 } as const;
    if (link) yield { path, type: "SymbolicLink", mode: 0o777, linkpath: link };
    else if (content === undefined) yield { path, type: "Directory", mode: 0o755 };
    else if (typeof content !== "string") yield { ...file, size: content.length, content: [content] };
    else
      yield {
        ...file,
        size: (await stat(content)).size,
        content: createReadStream(content, { highWaterMark: 1 << 20 }),
      };
  }
}
