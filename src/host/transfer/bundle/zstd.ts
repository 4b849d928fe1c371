import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { ProgramFailure } from "../../system/program.ts";
import type { Chunks } from "./chunks.ts";

/** Its output does not depend on the number of threads. Parts have their own hashes, so frames need none. */
export const COMPRESSION = ["-3", "--no-check"];

const REMEDY = "Check that this machine has memory to spare, and run this again.";

/** The most content that is sure to fit in a part of this size, even if it does not compress. */
export function contentPerPart(partBytes: number): number {
  return partBytes - Math.ceil(partBytes / 128) - 128;
}

export function compress(zstd: string, chunks: Chunks, bytes: number): AsyncGenerator<Buffer> {
  return through(zstd, [...COMPRESSION, "-T0", `--stream-size=${bytes}`], chunks);
}

export function decompress(zstd: string, chunks: Chunks): AsyncGenerator<Buffer> {
  return through(zstd, ["--decompress"], chunks);
}

async function* through(program: string, args: string[], input: Chunks): AsyncGenerator<Buffer> {
  const child = spawn(program, [...args, "--quiet", "--stdout"]);
  await once(child, "spawn");
  const ended = Promise.all([once(child, "close"), text(child.stderr)]);
  // A broken pipe says less than the exit status does, so only the input's own errors count.
  child.stdin.on("error", () => {});
  const feeding = (async () => {
    for await (const chunk of input) {
      if (await new Promise((written) => child.stdin.write(chunk, written))) break;
    }
  })().finally(() => child.stdin.end());
  feeding.catch(() => {});
  try {
    yield* child.stdout;
    const [[[status], complaint]] = await Promise.all([ended, feeding]);
    if (status !== 0) throw new ProgramFailure("zstd", complaint, REMEDY);
  } finally {
    child.kill("SIGKILL");
  }
}
