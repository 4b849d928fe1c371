import { createHash } from "node:crypto";
import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { CHUNK_BYTES, type Chunks, digestOf, watched } from "./chunks.ts";

/** Below this, starting a thread takes longer than it saves. */
export const THREAD_FROM_BYTES = 16 * CHUNK_BYTES;
const SLOTS = 8;

/** Hashes each range of the shared buffer that it is sent, and answers every message: the empty one with the hash. */
const HASHER = `
const { parentPort, workerData } = require("node:worker_threads");
const hash = require("node:crypto").createHash("sha256");
parentPort.on("message", (range) =>
  parentPort.postMessage(range ? void hash.update(new Uint8Array(workerData, ...range)) : hash.digest("hex")),
);`;

/**
 * Passes about `bytes` of chunks on, and at their end gives their hash to `done`. A part and the object that it
 * belongs to each have a hash, and on one thread the two would halve the speed.
 */
export async function* sideHashed(chunks: Chunks, bytes: number, done: (hash: string) => void): AsyncGenerator<Buffer> {
  if (bytes < THREAD_FROM_BYTES) {
    const hash = createHash("sha256");
    yield* watched(chunks, (chunk) => hash.update(chunk));
    return done(digestOf(hash));
  }
  const ring = Buffer.from(new SharedArrayBuffer(SLOTS * CHUNK_BYTES));
  const worker = new Worker(HASHER, { eval: true, workerData: ring.buffer, execArgv: [] });
  const answers = on(worker, "message");
  try {
    let sent = 0;
    for await (const chunk of chunks) {
      for (let from = 0; from < chunk.length; from += CHUNK_BYTES) {
        // A slot is free again once its last range has been answered.
        if (sent >= SLOTS) await answers.next();
        const start = (sent++ % SLOTS) * CHUNK_BYTES;
        worker.postMessage([start, chunk.copy(ring, start, from, from + CHUNK_BYTES)]);
      }
      yield chunk;
    }
    worker.postMessage(undefined);
    for await (const [hex] of answers) if (hex) return done(`sha256:${hex}`);
  } finally {
    await worker.terminate();
  }
}
