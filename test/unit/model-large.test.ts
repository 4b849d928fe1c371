import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gguf } from "@huggingface/gguf";
import { describe, expect, test } from "vitest";
import { download } from "../../src/host/provision/models/download.ts";
import { architectureIn } from "../../src/host/provision/models/formats/gguf.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { emptyStore, fileWith, hubWith } from "../support/model-intake.ts";
import { sendBytes, serve, shardedGguf, testGguf } from "../support/models.ts";

async function tensorsOf(bytes) {
  const { tensorInfos, tensorDataOffset, metadata } = await gguf(fileWith("m.gguf", bytes), { allowLocalFile: true });
  return { tensorInfos, data: hashOf(bytes.subarray(Number(tensorDataOffset))), shards: metadata["split.count"] ?? 0 };
}

describe("a GGUF in shards", () => {
  test.each([
    ["its folder", [3, 4], ""],
    ["any shard", [5], "設計 m-00002-of-00002.gguf"],
    ["a first shard with no tensors", [0, 1], "設計 m-00001-of-00003.gguf"],
  ])("is joined, given %s", async (_, counts, name) => {
    const [{ add, layer }, whole] = [await emptyStore(), await testGguf()];
    const model = await add(join(folderWith(await shardedGguf("設計 m", whole, counts)), name));
    expect(model.name).toBe("m:latest");
    expect(await tensorsOf(layer(model, "weights"))).toEqual(await tensorsOf(whole));
  });

  test("is taken from the hub, leaves no download behind, and is restored", async () => {
    const [{ add, layer, job, expectRestored }, whole] = [await emptyStore(), await testGguf()];
    await hubWith({ ...(await shardedGguf("Q4_K_M/t-Q4_K_M", whole, [2, 2])), "t-Q8_0.gguf": "x" });
    const model = await add("acme/Tiny");
    expect([model.name, readdirSync(join(job.home.root, "downloads"))]).toEqual(["tiny:q4_k_m", []]);
    expect(await tensorsOf(layer(model, "weights"))).toEqual(await tensorsOf(whole));
    await expectRestored();
  });

  const [A, B, C] = [1, 2, 3].map((number) => `m-0000${number}-of-00003.gguf`);
  test.each([
    ["one missing", ({ [B]: _, ...rest }) => rest, /shard m-00002-of-00003.gguf is missing/],
    ["one cut short", (all) => ({ ...all, [C]: all[C].subarray(0, -8) }), /00003.gguf is truncated/],
    ["two swapped", (all) => ({ ...all, [B]: all[C], [C]: all[B] }), /do not belong together/],
    ["one of another cut", (all, other) => ({ ...all, [B]: other[B] }), /do not belong together/],
    ["one under another name", (all) => ({ "m.gguf": all[A] }), /only one shard/],
  ])("is refused with %s", async (_, spoil, message) => {
    const [{ add }, whole] = [await emptyStore(), await testGguf()];
    const files = spoil(await shardedGguf("m", whole, [2, 2]), await shardedGguf("m", whole, [1, 2]));
    await expect(add(folderWith(files))).rejects.toThrow(message);
  });
});

describe("a download", () => {
  const content = Buffer.from("0123456789".repeat(25));
  async function from(handle, rangeBytes) {
    const [{ url, requests }, job] = [await serve(handle), testJob(folderWith())];
    const remote = { url, headers: {}, label: "m", hash: hashOf(content), bytes: content.length };
    expect(readFileSync(await download(job, remote, rangeBytes))).toEqual(content);
    return { ranges: requests.map(({ headers }) => headers.range), job };
  }

  test("of a large file asks for it in bounded ranges", async () => {
    const { ranges } = await from((request, response) => sendBytes(request, response, content), 100);
    expect(ranges).toEqual(["bytes=0-99", "bytes=100-199", "bytes=200-249"]);
  });

  test.each([
    [429, () => ({ "retry-after": "1" })],
    [503, () => ({ "retry-after": new Date(Date.now() + 2000).toUTCString() })],
    [429, () => ({ ratelimit: '"resolvers";r=0;t=1' })],
  ])("waits as long as a %i asks", async (status, headers) => {
    const times = [];
    const { job } = await from((request, response) =>
      times.push(Date.now()) === 1
        ? response.writeHead(status, headers()).end()
        : sendBytes(request, response, content),
    );
    expect(times[1] - times[0]).toBeGreaterThan(900);
    expect(job.events).toContainEqual({ type: "notice", text: expect.stringMatching(/asks for a wait of [12] s/) });
  });

  test.each(["86400", "0"])("stops at a wait of %s s that is too long, or comes again and again", async (seconds) => {
    const busy = (_, response) => response.writeHead(429, { "retry-after": seconds }).end();
    await expect(from(busy)).rejects.toThrow(`asks for a wait of ${seconds} s`);
  });
});

test("the start of a GGUF names its architecture", async () => {
  expect(architectureIn((await testGguf({ architecture: "gpt-oss" })).subarray(0, 200))).toBe("gpt-oss");
  expect(architectureIn(Buffer.from("<html>"))).toBeUndefined();
});
