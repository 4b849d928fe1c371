import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { startPrivate } from "../../src/host/lab/engine/private-engine.ts";
import { readRecords } from "../../src/host/lab/engine/records.ts";
import { blobPath, writeBlob } from "../../src/host/provision/images/blobs.ts";
import { IMAGE_NAMES } from "../../src/host/provision/images/names.ts";
import { readLock } from "../../src/host/provision/lock/lock-file.ts";
import { tarBlocks } from "../../src/host/system/tar-blocks.ts";
import { exportBuild } from "../../src/host/transfer/bundle/export.ts";
import { flipBit } from "../support/bundle-bench.ts";
import { folderWith } from "../support/folders.ts";
import { TEST_HOME, testJob } from "../support/home.ts";

/** Three tiny images that share a layer, and their archive. Docker reads the real ones in another test. */
async function exported() {
  const folder = folderWith();
  const job = testJob(folder);
  const layer = (path) => writeBlob(job.home, tarBlocks([{ path, type: "File", mode: 0o644 }]));
  const images = {};
  for (const name of IMAGE_NAMES) {
    const layers = [await layer("shared"), await layer(name)];
    const rootfs = { type: "layers", diff_ids: layers.map(({ hash }) => hash) };
    const text = JSON.stringify({ architecture: "amd64", os: "linux", config: {}, rootfs });
    const { hash, bytes } = await writeBlob(job.home, [Buffer.from(text)]);
    images[name] = { digest: hash, configBytes: bytes, tag: `localhost/exported/${name}:tiny`, layers };
  }
  const [build, file] = [{ images, bytes: 0 }, join(folder, "images.tar")];
  await exportBuild(job, build, file);
  return { folder, job, build, file };
}

test("Podman loads all three images, with their digests", async () => {
  const { build, file } = await exported();
  const { docker } = await startPrivate(testJob(), await readLock(asset("lab.lock.json")));
  expect(await readRecords(await docker.loadImage(file))).toBeUndefined();
  for (const { tag, digest } of Object.values(build.images)) {
    onTestFinished(() => docker.getImage(tag).remove());
    expect((await docker.getImage(tag).inspect()).Id).toBe(digest);
  }
});

test("skopeo copies each image out of it as an OCI archive", async () => {
  const prefix = `${TEST_HOME}-skopeo`;
  const skopeo = join(prefix, "env/bin/skopeo");
  const env = { ...process.env, CONDA_PKGS_DIRS: join(prefix, "cache"), MAMBA_REGISTER_ENVS: "false" };
  const place = ["--root-prefix", prefix, "--prefix", join(prefix, "env"), "--override-channels", "-c", "conda-forge"];
  if (!existsSync(skopeo)) await $({ env, quiet: true })`micromamba create --yes ${place} skopeo`;
  const { folder, build, file } = await exported();
  for (const [name, { tag, digest, layers }] of Object.entries(build.images)) {
    const copy = ["--insecure-policy", "copy", `oci-archive:${file}:${tag}`, `dir:${join(folder, name)}`];
    await $({ env: { PATH: process.env.PATH, HOME: folder }, quiet: true })`${skopeo} ${copy}`;
    const hexes = [digest, ...layers.map(({ hash }) => hash)].map((hash) => hash.split(":")[1]);
    expect(readdirSync(join(folder, name))).toEqual(expect.arrayContaining(hexes));
  }
});

test("a damaged layer is named, and leaves no archive", async () => {
  const { folder, job, build } = await exported();
  flipBit(blobPath(job.home, build.images.ollama.layers[1].hash));
  await expect(exportBuild(job, build, join(folder, "second.tar"))).rejects.toThrow(/is damaged/);
  expect(readdirSync(folder).filter((name) => name.startsWith("second"))).toEqual([]);
});
