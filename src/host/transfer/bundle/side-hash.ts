import { createHash } from "node:crypto";
import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { LENT_CHUNKS } from "./blocks.ts";
import { CHUNK_BYTES, type Chunks, digestOf, watched } from "./chunks.ts";

/** Below this, starting a thread takes longer than it saves. */
export const THREAD_FROM_BYTES = 16 * CHUNK_BYTES;

/** Hashes each chunk that it is sent, and answers every message: the empty one with the hash. */
const HASHER = `
const { parentPort } = require("node:worker_threads");
const hash = require("node:crypto").createHash("sha256");
parentPort.on("message", (chunk) => parentPort.postMessage(chunk ? void hash.update(chunk) : hash.digest("hex")));`;

/**
 * Passes about `bytes` of chunks on, and at their end gives their hash to `done`. A part and the object that it
 * belongs to each have a hash, and on one thread the two would halve the speed. The chunks may be lent ones.
 */
export async function* sideHashed(chunks: Chunks, bytes: number, done: (hash: string) => void): AsyncGenerator<Buffer> {
  if (bytes < THREAD_FROM_BYTES) {
    const hash = createHash("sha256");
    yield* watched(chunks, (chunk) => hash.update(chunk));
    return done(digestOf(hash));
  }
  const worker = new Worker(HASHER, { eval: true, execArgv: [] });
  const answers = on(worker, "message");
  try {
    let sent = 0;
    for await (const chunk of chunks) {
      worker.postMessage(chunk);
      yield chunk;
      if (++sent > LENT_CHUNKS) await answers.next();
    }
    worker.postMessage(undefined);
    for await (const [hex] of answers) if (hex) return done(`sha256:${hex}`);
  } finally {
    await worker.terminate();
  }
}
