import { createCipheriv, createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { blobsOf } from "../../src/host/transfer/bundle/manifest.ts";
import { hashOf, shortHash } from "../../src/shared/system/hash.ts";

export const PART_BYTES = 1 << 16;

/** Bytes that depend on the seed alone, and do not compress. */
export function noise(seed, bytes) {
  const key = createHash("sha256").update(seed).digest();
  return createCipheriv("aes-256-ctr", key, Buffer.alloc(16)).update(Buffer.alloc(bytes));
}

/**
 * The contents of a small lab, with its files written to `folder`. `zstd` is the real program's files. Its Node is
 * a script that prints its arguments.
 */
export function syntheticContents(folder, zstd, { policy = "one", base = "base", weights = "weights", bytes } = {}) {
  mkdirSync(folder, { recursive: true });
  const source = (content, compress = true) => {
    const hash = hashOf(content);
    const file = join(folder, shortHash(hash));
    if (!existsSync(file)) writeFileSync(file, content);
    return { file, hash, bytes: Buffer.byteLength(content), compress, remedy: "Make it again." };
  };
  const layer = (seed, size) => source(noise(seed, size / 2).toString("hex"));
  const blobs = [];
  const images = {};
  for (const name of ["sentinel", "ollama", "workbench"]) {
    const layers = [layer(base, 150_000), layer(name, 70_000), layer(`${name} ${policy}`, 2000)];
    const config = source(JSON.stringify(layers.map(({ hash }) => hash)), false);
    blobs.push(config, ...layers);
    images[name] = {
      digest: config.hash,
      configBytes: config.bytes,
      tag: `localhost/airlab/${name}:${shortHash(config.hash)}`,
      bytes: 222_000,
      layers: layers.map(({ hash, bytes }) => ({ hash, bytes })),
    };
  }
  const model = source(noise(weights, bytes ?? 5 * PART_BYTES + 17), false);
  const file = (path, from, executable) => ({ ...from, path, executable });
  return {
    lab: { "lab.yaml": "format: 1\n", "lab.lock.json": "{}\n", "compose.yaml": "x-airlab: 1\n" },
    build: { format: 1, key: hashOf(JSON.stringify(images)), images, bytes: 366_000 },
    blobs,
    files: [
      ...zstd.files,
      file("runtime/bin/node", source('#!/bin/sh\necho "node ran: $*"\n'), true),
      file("airlab/dist/cli.mjs", layer("cli", 90_000)),
      file("airlab/policy/rules.yaml", source(`policy: ${policy}\n`, false)),
      file("airlab/docs/空 の.md", source("", false)),
      file("engine/bin/podman", layer("podman", 80_000), true),
      file(`models/blobs/${model.hash.replace(":", "-")}`, model),
      file("models/manifests/host/library/tiny/latest", source(JSON.stringify({ layers: [model.hash] }), false)),
    ],
    sbom: "{}\n",
    audit: "air-gapped",
    report: { "report.json": JSON.stringify({ started: Math.random() }) },
    platform: "linux-64",
    needsAvx2: true,
    memoryBytes: 0,
    engine: "0123456789ab",
    zstd: zstd.program,
  };
}

/** A machine whose engine is a folder, with one file for each chain of layers and each tag. */
export function folderMachine({ verdict = "air-gapped", checks = [], wantsEveryLayer = false } = {}) {
  const folderOf = (job) => {
    mkdirSync(join(job.home.root, "stand-in"), { recursive: true });
    return join(job.home.root, "stand-in");
  };
  const fileOf = (job, name) => join(folderOf(job), encodeURIComponent(name.replace(/sha256:(.{8})\w+/g, "$1")));
  return {
    inspect: async () => ({ checks, imagesInHome: false }),
    async loadImages(job, { id, manifest }, open) {
      for (const image of Object.values(manifest.build.images)) {
        if (existsSync(fileOf(job, image.tag))) continue;
        await buffer(await open(image.digest));
        for (const [index, { hash }] of image.layers.entries()) {
          const chain = image.layers.slice(0, index + 1).map((each) => each.hash);
          const file = fileOf(job, chain.join());
          if (wantsEveryLayer || !existsSync(file)) writeFileSync(file, await buffer(await open(hash)));
          if (hashOf(readFileSync(file)) !== hash) throw new Error("The engine was given a wrong layer.");
        }
        writeFileSync(fileOf(job, image.tag), "");
      }
      writeFileSync(fileOf(job, "latest"), id);
    },
    async *readLayer(job, holder, hash) {
      const file = fileOf(job, blobsOf(holder.manifest.build).find((blob) => blob.hash === hash).chain);
      if (existsSync(file)) yield readFileSync(file);
    },
    async dropImages(job, keep) {
      const tags = readdirSync(folderOf(job)).map(decodeURIComponent);
      const dropped = tags.filter((tag) => tag.startsWith("localhost") && !keep.has(tag));
      for (const tag of dropped) rmSync(fileOf(job, tag));
      return dropped;
    },
    async audit(job, { id }) {
      appendFileSync(fileOf(job, "audits"), `${id}\n`);
      return { verdict };
    },
  };
}
