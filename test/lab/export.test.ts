import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readRecords } from "../../src/host/lab/engine/records.ts";
import { blobPath } from "../../src/host/provision/images/blobs.ts";
import { exportBuild } from "../../src/host/transfer/bundle/export.ts";
import { flipBit } from "../support/bundle-bench.ts";
import { exported } from "../support/exported.ts";
import { testSite } from "../support/site.ts";

test("Podman loads all three images, with their digests", async () => {
  const { build, file } = await exported();
  const { docker } = (await testSite()).site.engine;
  expect(await readRecords(await docker.loadImage(file))).toBeUndefined();
  for (const { tag, digest } of Object.values(build.images)) {
    onTestFinished(() => docker.getImage(tag).remove());
    expect((await docker.getImage(tag).inspect()).Id).toBe(digest);
  }
});

test("a damaged layer is named, and leaves no archive", async () => {
  const { folder, job, build } = await exported();
  flipBit(blobPath(job.home, build.images.ollama.layers[1].hash));
  await expect(exportBuild(job, build, join(folder, "second.tar"))).rejects.toThrow(/is damaged/);
  expect(readdirSync(folder).filter((name) => name.startsWith("second"))).toEqual([]);
});
