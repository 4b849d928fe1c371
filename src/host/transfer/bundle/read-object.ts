import { createHash, type Hash } from "node:crypto";
import { ProgramFailure } from "../../system/program.ts";
import { type Chunks, digestOf, drain } from "./chunks.ts";
import { Name, partPath } from "./layout.ts";
import type { BundlePart } from "./manifest.ts";
import { damaged, readChecked, type Stick } from "./stick.ts";
import { decompress } from "./zstd.ts";

/**
 * An object's content, straight from its parts, checked as it is read. It is good only if the stream ends without
 * an error. To go on after some parts, give the rest of them, and the hash of what came before.
 */
export async function* readObject(
  stick: Stick,
  { hash, parts }: { hash: string; parts: BundlePart[] },
  zstd: string,
  whole: Hash = createHash("sha256"),
): AsyncGenerator<Buffer> {
  for (const part of parts) {
    const stored = () => readChecked(stick, partPath(part), part);
    for await (const chunk of part.unpacked === undefined ? stored() : unpack(part, part.unpacked, stored, zstd)) {
      whole.update(chunk);
      yield chunk;
    }
  }
  if (digestOf(whole) !== hash) throw damaged(Name.manifest, `the parts that it lists for ${hash} hold something else`);
}

async function* unpack(part: BundlePart, limit: number, stored: () => Chunks, zstd: string): AsyncGenerator<Buffer> {
  let cause: string | undefined;
  let bytes = 0;
  try {
    for await (const chunk of decompress(zstd, stored())) {
      bytes += chunk.length;
      if (bytes > limit) break;
      yield chunk;
    }
    if (bytes > limit) cause = `it is a decompression bomb, which unpacks to more than its ${limit} bytes`;
    if (bytes < limit) cause = `it unpacks to ${bytes} bytes, not ${limit}`;
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    cause = `it cannot be decompressed (${error.output.trim().split("\n")[0]})`;
  }
  if (cause === undefined) return;
  // A flipped bit upsets zstd before the part's end shows the real cause.
  await drain(stored());
  throw damaged(partPath(part), cause);
}
