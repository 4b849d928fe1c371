// One step of moving weights, for bench/weights.ts: node FILE make|hash|bundle|install FOLDER BYTES
import { createCipheriv } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { findHome } from "../src/host/home.ts";
import { createJob } from "../src/host/job.ts";
import { IMAGE_NAMES } from "../src/host/provision/images/names.ts";
import { lendRange } from "../src/host/transfer/bundle/blocks.ts";
import { drain } from "../src/host/transfer/bundle/chunks.ts";
import { type Contents, sourceOf } from "../src/host/transfer/bundle/contents.ts";
import { writeDurably } from "../src/host/transfer/bundle/durable.ts";
import { inspectBundle } from "../src/host/transfer/bundle/open.ts";
import { sideHashed } from "../src/host/transfer/bundle/side-hash.ts";
import { writeBundle } from "../src/host/transfer/bundle/write.ts";
import { placeFile } from "../src/host/transfer/install/place-file.ts";
import { readText } from "../src/shared/system/files.ts";
import { hashFile, hashOf } from "../src/shared/system/hash.ts";

const [step = "", folder = "", size] = process.argv.slice(2);
const bytes = Number(size);
const [source, hashText, stick] = [join(folder, "source"), join(folder, "hash"), join(folder, "stick")];
const job = { ...createJob(), home: findHome({ AIRLAB_HOME: folder }) };

const steps: Record<string, () => Promise<unknown>> = {
  async make() {
    await mkdir(folder);
    const cipher = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16));
    function* noise(): Generator<Buffer> {
      for (let left = bytes; left > 0; left -= 1 << 20) yield cipher.update(Buffer.alloc(Math.min(left, 1 << 20)));
    }
    await writeDurably(source, noise());
    await writeFile(hashText, await hashFile(source));
  },

  /** Each core hashes its own stretch of the file. */
  async hash() {
    const share = Math.ceil(bytes / availableParallelism());
    const stretch = (index: number) => drain(sideHashed(lendRange(source, index * share, share), share, () => {}));
    await Promise.all(Array.from({ length: availableParallelism() }, (_, index) => stretch(index)));
  },

  async bundle() {
    const plain = { compress: false, remedy: "" };
    const config = await sourceOf(hashText, plain);
    const image = { digest: config.hash, configBytes: config.bytes, tag: "localhost/airlab/a:b", bytes: 0, layers: [] };
    const images = Object.fromEntries(IMAGE_NAMES.map((name) => [name, image])) as never;
    const contents: Contents = {
      lab: { "lab.yaml": "", "lab.lock.json": "", "compose.yaml": "" },
      build: { format: 1, key: hashOf(""), bytes: 0, images },
      blobs: [config],
      files: [{ ...(await sourceOf(source, { ...plain, hash: await readText(hashText) })), path: "models/blobs/a" }],
      platform: "linux-64",
      needsAvx2: true,
      ...{ sbom: "", audit: "none", report: {}, memoryBytes: 0, engine: "0".repeat(12), zstd: "" },
    };
    await writeBundle(job, contents, stick);
  },

  async install() {
    const [found, hash] = [await inspectBundle(stick), await readText(hashText)];
    const origin = { stick: found.stick, parts: found.manifest?.objects[hash]?.parts, zstd: "", copies: [] };
    const result = await placeFile({ target: join(folder, "installed"), hash, bytes, mode: 0o644 }, origin, () => {});
    if (result !== "written") throw new Error("The weights were not installed.");
  },
};

const started = performance.now();
await steps[step]?.();
const taken = (performance.now() - started) / 1000;
console.log(JSON.stringify({ seconds: taken, megabytes: (process.resourceUsage().maxRSS * 1024) / 1e6 }));
