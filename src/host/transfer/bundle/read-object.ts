import { createHash, type Hash } from "node:crypto";
import { ProgramFailure } from "../../system/program.ts";
import { lendRange } from "./blocks.ts";
import { type Chunks, digestOf, drain, readRange } from "./chunks.ts";
import { Name, partPath } from "./layout.ts";
import type { BundlePart } from "./manifest.ts";
import { damaged, readChecked, type Stick } from "./stick.ts";
import { decompress } from "./zstd.ts";

interface ReadOptions {
  /** To go on after some parts: the hash of what came before. */
  whole?: Hash;
  /** Also shows that each part which is stored as it is has its own hash. */
  checksParts?: boolean;
  /** The reader can take lent chunks. */
  mayLend?: boolean;
}

/**
 * An object's content, straight from its parts, checked as it is read. It is good only if the stream ends without
 * an error. The object's hash covers each byte of a part that is stored as it is, so such a part is hashed by itself
 * only to name it when the object is wrong.
 */
export async function* readObject(
  stick: Stick,
  { hash, parts }: { hash: string; parts: BundlePart[] },
  zstd: string,
  { whole = createHash("sha256"), checksParts, mayLend }: ReadOptions = {},
): AsyncGenerator<Buffer> {
  for (const part of parts) {
    const path = partPath(part);
    const content =
      part.unpacked === undefined
        ? readChecked(stick, path, checksParts ? part : { bytes: part.bytes }, mayLend ? lendRange : readRange)
        : unpack(part, part.unpacked, () => readChecked(stick, path, part), zstd);
    for await (const chunk of content) {
      whole.update(chunk);
      yield chunk;
    }
  }
  if (digestOf(whole) === hash) return;
  if (!checksParts) for (const part of parts) await drain(readChecked(stick, partPath(part), part));
  throw damaged(Name.manifest, `the parts that it lists for ${hash} hold something else`);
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
