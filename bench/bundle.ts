import { spawn } from "node:child_process";
import { createReadStream, createWriteStream } from "node:fs";
import { appendFile, cp, stat, symlink } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { $ } from "zx";
import own from "../package.json" with { type: "json" };
import { asset } from "../src/host/assets.ts";
import type { Job } from "../src/host/job.ts";
import type { Engine } from "../src/host/lab/engine/engine.ts";
import { readRecords } from "../src/host/lab/engine/records.ts";
import type { Site } from "../src/host/lab/site.ts";
import { blobPath } from "../src/host/provision/images/blobs.ts";
import { loadImages } from "../src/host/provision/images/load.ts";
import { buildSite } from "../src/host/provision/provision.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { auditOf } from "../src/host/transfer/bundle/audited.ts";
import { gatherContents } from "../src/host/transfer/bundle/gather.ts";
import { inspectBundle } from "../src/host/transfer/bundle/open.ts";
import { readObject } from "../src/host/transfer/bundle/read-object.ts";
import { writeBundle } from "../src/host/transfer/bundle/write.ts";
import { ifPresent } from "../src/shared/system/files.ts";
import { atMost, beside, type Figure, seconds } from "./figure.ts";

/** On a Docker of its own, which needs root. Both ways end with the data on the disk. */
async function images(job: Job, site: Site, folder: string): Promise<Figure[]> {
  // The tests' support has no types.
  const { startDocker } = await import("../test/support/docker.ts" as string);
  const { engine, stop }: { engine: Engine; stop(): Promise<void> } = await startDocker();
  const { docker } = engine;
  const empty = async () => {
    for (const { Id } of await docker.listImages()) await docker.getImage(Id).remove({ force: true });
    await $`sync`;
  };
  try {
    await loadImages(job, engine, site.build, async (hash) => createReadStream(blobPath(job.home, hash)));
    const contents = { ...(await gatherContents(job, site, { allowUnaudited: true })), files: [] };
    const [archive, stick] = [join(folder, "images.tar.gz"), join(folder, "images")];
    await $`sync`;
    const saved = await seconds(async () => {
      const names = Object.values(site.build.images).map(({ tag }) => tag);
      const request = {
        path: "/images/get?",
        options: { names },
        method: "GET",
        isStream: true,
        statusCodes: { 200: true },
      };
      const tar = await new Promise<Readable>((resolve, reject) =>
        docker.modem.dial(request, (error, stream) => (error ? reject(error) : resolve(stream as Readable))),
      );
      const gzip = spawn("gzip");
      await Promise.all([
        pipeline(tar, gzip.stdin),
        pipeline(gzip.stdout, createWriteStream(archive, { flush: true })),
      ]);
    });
    let bytes = 0;
    const bundled = await seconds(async () => (bytes = (await writeBundle(job, contents, stick)).imageBytes));

    const load = async (file: string): Promise<number> => {
      await empty();
      return seconds(async () => {
        const failure = await readRecords(await docker.loadImage(file));
        if (failure) throw new Error(failure);
      });
    };
    await $`gunzip --keep ${archive}`;
    const [unpacked, loaded] = [await load(archive.replace(/\.gz$/, "")), await load(archive)];
    await empty();
    const installed = await seconds(async () => {
      const found = await inspectBundle(stick);
      await loadImages(job, engine, site.build, async (hash) => {
        const parts = found.manifest?.objects[hash]?.parts ?? [];
        return Readable.from(readObject(found.stick, { hash, parts }, contents.zstd), { objectMode: false });
      });
    });
    return [
      beside("Bundling the images, beside `docker save` and `gzip`", bundled, saved, 0.2),
      {
        ...atMost("The images in a bundle, beside that archive", bytes / 1e6, 400, "MB"),
        baseline: (await stat(archive)).size / 1e6,
      },
      beside("Installing the images, beside `docker load` of that archive", installed, loaded, 0.5),
      beside("Limit: `docker load` with nothing to decompress or check", unpacked, loaded),
    ];
  } finally {
    await stop();
  }
}

/** The real commands, from a copy of the package in which one file after another is changed. */
async function updates(job: Job, site: Site, folder: string): Promise<Figure[]> {
  const copy = join(folder, "package");
  for (const entry of [...own.files, "package.json"])
    await ifPresent(cp(asset(entry), join(copy, entry), { recursive: true }));
  const env = { ...process.env, AIRLAB_HOME: job.home.root };
  const airlab = async (...args: string[]) =>
    JSON.parse((await $({ env, cwd: copy, quiet: true })`${process.execPath} bin/airlab.js ${args} --json`).stdout);
  let base = await airlab("bundle", join(folder, "full"), "--allow-unaudited");
  // The changed images have no audit yet, so the size of this build's report stands for theirs.
  const reportBytes = Buffer.byteLength(
    Object.values((await auditOf(job.home, site.build, site.lock.config)).report).join(""),
  );
  const figures: Figure[] = [];
  try {
    for (const [name, file, line] of [
      ["policy", "policy/rules.yaml", "# changed\n"],
      ["plugin", "dist/plugins/policy.mjs", "// changed\n"],
    ] as const) {
      await appendFile(join(copy, file), line);
      await airlab("build");
      base = await airlab("bundle", join(folder, name), "--allow-unaudited", "--since", base.folder);
      figures.push(atMost(`An update after a ${name} change`, (base.bytes + reportBytes) / 1e6, 1, "MB"));
    }
  } finally {
    await buildSite(job, site.lab);
  }
  return figures;
}

const benchmark = (job: Job, site: Site): Promise<Figure[]> =>
  withScratch(job.home, async (folder) => {
    for (const name of ["node_modules", "templates"]) await symlink(asset(name), join(folder, name));
    return [...(await images(job, site, folder)), ...(await updates(job, site, folder))];
  });

export default benchmark;
