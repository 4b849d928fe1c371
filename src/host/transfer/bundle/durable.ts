import { open } from "node:fs/promises";
import type { Chunks } from "./chunks.ts";

const FLUSH_EVERY_BYTES = 64 << 20;

/**
 * Writes a file from `offset` on, and returns once the medium has it. The next chunk is read and hashed while the
 * last is written, and flushing goes on alongside, so progress follows the medium and not the page cache.
 */
export async function writeDurably(file: string, chunks: Chunks, offset = 0): Promise<void> {
  const handle = await open(file, "a");
  let writing: Promise<unknown> = Promise.resolve();
  let flushing = writing;
  try {
    await handle.truncate(offset);
    let unflushed = 0;
    for await (const chunk of chunks) {
      await writing;
      writing = inBackground(handle.appendFile(chunk));
      unflushed += chunk.length;
      if (unflushed < FLUSH_EVERY_BYTES) continue;
      await flushing;
      flushing = inBackground(handle.datasync());
      unflushed = 0;
    }
    await Promise.all([writing, flushing]);
    await handle.sync();
  } finally {
    await Promise.allSettled([writing, flushing]);
    await handle.close();
  }
}

/** Its failure is met when it is awaited, later. */
function inBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

/** Makes a folder's new names last, where its file system can be asked to. */
export async function flushFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().catch(() => {});
  await handle.close();
}
