import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BLOCK_BYTES, LENT_CHUNKS, lendRange } from "../../src/host/transfer/bundle/blocks.ts";
import { digestOf, drain, watched } from "../../src/host/transfer/bundle/chunks.ts";
import { writeDurably } from "../../src/host/transfer/bundle/durable.ts";
import { readObject } from "../../src/host/transfer/bundle/read-object.ts";
import { sideHashed } from "../../src/host/transfer/bundle/side-hash.ts";
import { listStick } from "../../src/host/transfer/bundle/stick.ts";
import { hashOf, splitHash } from "../../src/shared/system/hash.ts";
import { folderWith } from "../support/folders.ts";
import { noise } from "../support/synthetic-bundle.ts";

const content = noise("blocks", 13 * BLOCK_BYTES + 77);

test("any range is copied to any offset, and both of its hashes are right", async () => {
  const folder = folderWith({ source: content });
  const place = fc.constantFrom(0, 1, 512, 4096, BLOCK_BYTES - 1, BLOCK_BYTES, 2 * BLOCK_BYTES);
  const size = fc.constantFrom(0, 1, BLOCK_BYTES, BLOCK_BYTES + 1, 10 * BLOCK_BYTES, 11 * BLOCK_BYTES + 5);
  await fc.assert(
    fc.asyncProperty(place, size, place, async (start, bytes, offset) => {
      const [target, wanted, whole] = [
        join(folder, "target"),
        content.subarray(start, start + bytes),
        createHash("sha256"),
      ];
      writeFileSync(target, Buffer.alloc(offset + 9, 7));
      let own = "";
      const chunks = watched(lendRange(join(folder, "source"), start, bytes), (chunk) => whole.update(chunk));
      await writeDurably(
        target,
        sideHashed(chunks, bytes, (hash) => (own = hash)),
        offset,
      );
      expect(hashOf(readFileSync(target))).toBe(hashOf(Buffer.concat([Buffer.alloc(offset, 7), wanted])));
      expect([own, digestOf(whole)]).toEqual([hashOf(wanted), hashOf(wanted)]);
    }),
    { seed: 1, numRuns: 12, examples: [[0, content.length, 0]] },
  );
});

test("a slow reader finds each chunk unchanged for as long as it is lent", async () => {
  const held = [];
  for await (const chunk of lendRange(join(folderWith({ source: content }), "source"), 0, content.length)) {
    held.push(chunk);
    await sleep(5);
    const from = Math.max(0, held.length - 1 - LENT_CHUNKS);
    expect(
      Buffer.concat(held.slice(from)).equals(content.subarray(from * BLOCK_BYTES, held.length * BLOCK_BYTES)),
    ).toBe(true);
  }
  expect(held).toHaveLength(14);
});

test("a file that ends early gives what it has", async () => {
  let bytes = 0;
  await drain(
    lendRange(join(folderWith({ source: "abc" }), "source"), 0, 3 * BLOCK_BYTES),
    (chunk) => (bytes += chunk.length),
  );
  expect(bytes).toBe(3);
});

test("a stored part that is not what its name says is found by the object's hash, or by its own when that is asked", async () => {
  const pieces = ["first", "second"];
  const parts = pieces.map((text) => ({ hash: hashOf(text), bytes: text.length }));
  const [first, second] = parts.map(({ hash }) => `parts/${splitHash(hash).hex}`);
  const stick = await listStick(folderWith({ [first]: "first", [second]: "sekond" }));
  const read = (whole, options) => drain(readObject(stick, { hash: hashOf(whole), parts }, "", options));
  await expect(read("firstsecond", { mayLend: true })).rejects.toThrow(`${second} is damaged`);
  await expect(read("firstsekond", { checksParts: true })).rejects.toThrow(`${second} is damaged`);
});
