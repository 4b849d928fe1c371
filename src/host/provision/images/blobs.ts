import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { HASH_PATTERN, splitHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import { withScratch } from "../../system/scratch.ts";

export const blobSchema = z.object({ hash: z.string().regex(HASH_PATTERN), bytes: z.number() });
/** An image's config, or one of its layers as an uncompressed tar. */
export type StoredBlob = z.output<typeof blobSchema>;

export function blobPath(home: Home, hash: string): string {
  const { algorithm, hex } = splitHash(hash);
  return join(home.images, algorithm, hex);
}

export function writeBlob(home: Home, content: AsyncIterable<Buffer> | Buffer[]): Promise<StoredBlob> {
  return withScratch(home, async (scratch) => {
    const draft = join(scratch, "blob");
    const hasher = createHash("sha256");
    let bytes = 0;
    async function* counted(): AsyncGenerator<Buffer> {
      for await (const chunk of content) {
        hasher.update(chunk);
        bytes += chunk.length;
        yield chunk;
      }
    }
    await pipeline(counted, createWriteStream(draft, { highWaterMark: 1 << 20 }));
    const hash = `sha256:${hasher.digest("hex")}`;
    await mkdir(dirname(blobPath(home, hash)), { recursive: true });
    await rename(draft, blobPath(home, hash));
    return { hash, bytes };
  });
}
