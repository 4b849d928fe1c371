import { constants, open } from "node:fs/promises";
import { BlockFile, inBackground, LENT_CHUNKS } from "./blocks.ts";
import type { Chunks } from "./chunks.ts";

const FLUSH_EVERY_BYTES = 64 << 20;

/**
 * Writes a file from `offset` on, and returns once the medium has it. The next chunks are read and hashed while the
 * last are written, and flushing goes on alongside, so progress follows the medium and not a cache. The chunks may be
 * lent ones.
 */
export async function writeDurably(path: string, chunks: Chunks, offset = 0): Promise<void> {
  const file = await BlockFile.open(path, constants.O_WRONLY | constants.O_CREAT);
  const writing: Promise<unknown>[] = [];
  let flushing: Promise<unknown> = Promise.resolve();
  try {
    await file.plain.truncate(offset);
    let [position, flushed] = [offset, offset];
    for await (const chunk of chunks) {
      // In order, since FAT32 would fill a gap with zeros first.
      const [before, at] = [writing.at(-1), position];
      writing.push(inBackground(Promise.resolve(before).then(() => file.write(chunk, at))));
      position += chunk.length;
      if (writing.length > LENT_CHUNKS) await writing.shift();
      if (position - flushed < FLUSH_EVERY_BYTES) continue;
      await flushing;
      [flushing, flushed] = [inBackground(file.plain.datasync()), position];
    }
    await Promise.all([...writing, flushing]);
    await file.plain.sync();
  } finally {
    await Promise.allSettled([...writing, flushing]);
    await file.close();
  }
}

/** Makes a folder's new names last, where its file system can be asked to. */
export async function flushFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().catch(() => {});
  await handle.close();
}
