import { rm, symlink } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { $ } from "zx";
import { asset } from "../src/host/assets.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { freeBytes } from "../src/host/system/space.ts";
import { atMost, type Benchmark, beside, type Figure, seconds } from "./figure.ts";

const GIB = 2 ** 30;
const SIZES = (process.env.AIRLAB_BENCH_GIB ?? "2,20").split(",").map(Number);
/** Has OpenSSL, and so Node, hash as on a processor with no SHA instructions. */
const SLOW_HASH = { OPENSSL_ia32cap: "~0:~0x20000000" };

/** Each step is a process of its own, so that its peak memory is its own too. */
async function measure(folder: string, program: string, gib: number, env = {}): Promise<Figure[]> {
  const what = `${gib} GiB of weights${env === SLOW_HASH ? " with no SHA instructions" : ""}`;
  if ((await freeBytes(folder)) < (2 * gib + 2) * GIB)
    throw new Error(`${what} need ${2 * gib + 2} GiB free. Set AIRLAB_BENCH_GIB to smaller sizes.`);
  const work = join(folder, "weights");
  const step = async (name: string): Promise<{ seconds: number; megabytes: number }> => {
    await $`sync`;
    return (
      await $({ env: { ...process.env, ...env } })`${process.execPath} ${program} ${name} ${work} ${gib * GIB}`
    ).json();
  };
  try {
    await step("make");
    // Like a model that was added some days ago, the source is not in the page cache.
    await $`dd if=${work}/source iflag=nocache count=0 status=none`;
    const copied = await seconds(() => $`cp --reflink=never ${work}/source ${work}/copy && sync`);
    await rm(join(work, "copy"));
    const hashed = env === SLOW_HASH ? await step("hash") : undefined;
    const bundled = await step("bundle");
    await rm(join(work, "source"));
    const installed = await step("install");
    const isHashBound = hashed && hashed.seconds > 1.25 * copied;
    const [against, baseline, ratio] = isHashBound
      ? [`one hash pass on ${availableParallelism()} cores`, hashed.seconds, 1.1]
      : ["`cp` and `sync`", copied, 1.25];
    return [
      beside(`Bundling ${what}, beside ${against}`, bundled.seconds, baseline, ratio),
      beside("Installing them", installed.seconds, baseline, ratio),
      hashed
        ? beside(`Limit: one hash pass over them, on ${availableParallelism()} cores`, hashed.seconds, baseline)
        : atMost("Memory for either", Math.max(bundled.megabytes, installed.megabytes), 200, "MB"),
    ];
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

const benchmark: Benchmark = (job) =>
  withScratch(job.home, async (folder) => {
    for (const name of ["node_modules", "templates"]) await symlink(asset(name), join(folder, name));
    const outfile = join(folder, "dist", "weights.mjs");
    const entryPoints = [asset("bench/weights-step.ts")];
    await build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
    const figures: Figure[] = [];
    for (const gib of SIZES) figures.push(...(await measure(folder, outfile, gib)));
    return [...figures, ...(await measure(folder, outfile, Math.min(...SIZES), SLOW_HASH))];
  });

export default benchmark;
