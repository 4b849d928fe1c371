import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readInstalled } from "../../src/host/transfer/install/versions.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { bundleBench, flipBit, manifestIn, stamps, wholeCurrent } from "../support/bundle-bench.ts";
import { read } from "../support/folders.ts";
import { driver } from "../support/run-driver.ts";
import { noise } from "../support/synthetic-bundle.ts";

/** One seeded point in each of `count` equal stretches of a run, the last of them at its very end. */
function killPoints(seed, count, changes) {
  const points = [...noise(seed, count - 1)].map(
    (byte, index) => 1 + Math.floor(((index + byte / 256) * changes) / (count - 1)),
  );
  return [...points, changes - 1];
}

test("kill -9 at 10 seeded points of bundle: the next run finishes, and makes no finished part again", async () => {
  const bench = await bundleBench();
  const run = driver(bench);
  const request = { home: bench.builder.home.root, contents: bench.contents(), options: bench.bundleOptions };
  const { changes, result } = await run({ ...request, folder: join(bench.root, "whole") });
  for (const killAt of killPoints("bundle", 10, changes)) {
    const folder = join(bench.root, `stick-${killAt}`);
    expect(await run({ ...request, folder, killAt })).toBeUndefined();
    // Only the last two changes come after the bundle is whole.
    expect((await bench.verify(folder).catch(() => ({ ok: false }))).ok).toBe(killAt >= changes - 1);
    const { draft: _, ...finished } = await stamps(join(folder, "parts"));
    const again = await run({ ...request, folder });
    expect(again.result.parts.written).toBe(result.parts.total - Object.keys(finished).length);
    // A part that is made again is also flushed and noted again, even if it is then thrown away.
    expect(again.changes).toBeLessThanOrEqual(changes - 4 * Object.keys(finished).length + 10);
    expect(await stamps(join(folder, "parts"))).toMatchObject(finished);
    expect(read(folder, "SHA256SUMS")).toBe(read(result.folder, "SHA256SUMS"));
    expect((await bench.verify(folder)).problems).toEqual([]);
  }
});

test("kill -9 at 14 seeded points of install: the current version stays whole, and the next run finishes", async () => {
  const bench = await bundleBench();
  const run = driver(bench);
  const { home } = bench.job;
  const old = (await bench.install(await bench.make("one"))).version;
  const folder = await bench.make("two", { policy: "two", base: "newer", weights: "other" });
  const { version, files } = manifestIn(folder);
  const saved = join(bench.root, "saved");
  fs.renameSync(home.root, saved);
  const fromTheStart = (killAt) => {
    fs.rmSync(home.root, { recursive: true, force: true });
    fs.cpSync(saved, home.root, { recursive: true, verbatimSymlinks: true });
    return run({ home: home.root, folder, options: bench.installOptions, killAt });
  };
  const { changes } = await fromTheStart();
  const seen = new Set();
  for (const killAt of killPoints("install", 14, changes)) {
    expect(await fromTheStart(killAt)).toBeUndefined();
    seen.add(await wholeCurrent(home));
    const own = join(home.root, "installed/versions", version);
    const finished = Object.entries(await stamps(own)).filter(([path]) => files.some((file) => file.path === path));
    await bench.install(folder);
    expect(await wholeCurrent(home)).toBe(version);
    expect((await readInstalled(home)).previous.id).toBe(old);
    expect(await stamps(own)).toMatchObject(Object.fromEntries(finished));
  }
  expect([...seen]).toEqual([old, version]);
});

test("one flipped bit in any file", async () => {
  const bench = await bundleBench();
  const folder = await bench.make("stick");
  for (const [index, path] of (await listFiles(folder)).entries()) {
    const flip = () => flipBit(join(folder, path), ((index * 37) % 101) / 100, index % 8);
    flip();
    const { ok, problems } = await bench.verify(folder);
    expect(ok, path).toBe(false);
    expect(JSON.stringify(problems)).toContain(path);
    fs.rmSync(bench.job.home.root, { recursive: true, force: true });
    await expect(bench.install(folder), path).rejects.toThrow(path);
    expect(await wholeCurrent(bench.job.home)).toBeUndefined();
    flip();
  }
  expect((await bench.verify(folder)).ok).toBe(true);
});
