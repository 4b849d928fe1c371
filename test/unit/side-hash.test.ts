import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { CHUNK_BYTES } from "../../src/host/transfer/bundle/chunks.ts";
import { sideHashed, THREAD_FROM_BYTES } from "../../src/host/transfer/bundle/side-hash.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { noise } from "../support/synthetic-bundle.ts";

test.each([0, THREAD_FROM_BYTES])(
  "chunks of any size pass unchanged, with their hash (%i bytes expected)",
  async (bytes) => {
    const sizes = fc.array(fc.constantFrom(0, 1, 70_000, CHUNK_BYTES, CHUNK_BYTES + 1), {
      minLength: 12,
      maxLength: 20,
    });
    await fc.assert(
      fc.asyncProperty(sizes, async (lengths) => {
        const [chunks, done] = [lengths.map((length, index) => noise(`${index}`, length)), vi.fn()];
        const whole = Buffer.concat(chunks);
        expect((await buffer(sideHashed(chunks, bytes, done))).equals(whole)).toBe(true);
        expect(done.mock.calls).toEqual([[hashOf(whole)]]);
      }),
      { seed: 1, numRuns: 3 },
    );
  },
);

test("a source that fails gives its error, and no hash", async () => {
  async function* failing() {
    yield Buffer.alloc(10);
    throw new Error("cut");
  }
  const done = vi.fn();
  await expect(buffer(sideHashed(failing(), THREAD_FROM_BYTES, done))).rejects.toThrow("cut");
  expect(done).not.toHaveBeenCalled();
});
