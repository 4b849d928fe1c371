import type { Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { Job } from "../../job.ts";

export const CHUNK_BYTES = 1 << 20;
export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** The hash so far. More can be added afterwards. */
export function digestOf(hash: Hash): string {
  return `sha256:${hash.copy().digest("hex")}`;
}

export function readRange(file: string, start: number, bytes: number): Chunks {
  return bytes === 0 ? [] : createReadStream(file, { start, end: start + bytes - 1, highWaterMark: CHUNK_BYTES });
}

/** Passes chunks on, and shows each to `see`. */
export async function* watched(chunks: Chunks, see: (chunk: Buffer) => void): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    see(chunk);
    yield chunk;
  }
}

export async function drain(chunks: Chunks, see?: (chunk: Buffer) => void): Promise<void> {
  for await (const chunk of chunks) see?.(chunk);
}

/** Counts bytes towards a total, and stops the work when the job is aborted. */
export type Meter = (bytes: number) => void;

export function startMeter(job: Job, text: string, total: number): Meter {
  let done = 0;
  job.progress({ type: "step", text });
  return (bytes) => {
    job.signal.throwIfAborted();
    done += bytes;
    job.progress({ type: "bytes", text, done: Math.min(done, total), total });
  };
}
