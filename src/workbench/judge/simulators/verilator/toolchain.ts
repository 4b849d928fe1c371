import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import { entriesOf, isFile } from "../../../../shared/task/paths.ts";
import type { JudgeJob } from "../../job.ts";
import { type ProcessResult, runTool } from "../../run/confined.ts";
import { cacheFolder, digestOf } from "../cache.ts";
import { isCached } from "../memory.ts";

/** The same as in images/workbench/sim/warm.sh. With VL_TIME_CONTEXT, time would stand still under cocotb's main(). */
export const FLAGS = "-std=gnu++20 -fcoroutines -faligned-new -fcf-protection=none -w -DVERILATOR=1 -DVM_TIMING=1";

/**
 * For the code that Verilator writes. It throws nothing, and the code for unwinding is a quarter of the compiler's work.
 * Nor does it need C++20, whose library takes longer to instantiate.
 */
export const MODEL_FLAGS = ["-fno-exceptions", "-std=gnu++17", "-pipe"];

export interface Toolchain {
  compiler: string;
  include: string;
  flags: string[];
  /** Verilator's version and the flags. */
  stamp: string;
}

/** The C++ compiler failed. */
export class CompilerFailure extends Error {
  constructor(readonly result: ProcessResult) {
    super(result.errors);
  }
}

// A compiler can take 1.5 GB on a UVM testbench.
const compilers = pLimit(Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / 2 ** 31))));
let known: Toolchain | undefined;

export async function findToolchain(job: JudgeJob): Promise<Toolchain> {
  if (known) return known;
  const ask = async (...args: string[]): Promise<string> =>
    (await runTool(["verilator_bin", ...args], { cwd: job.scratch })).output.replace(/\n$/, "");
  const [root, version] = await Promise.all([ask("--getenv", "VERILATOR_ROOT"), ask("--version")]);
  const include = join(root, "include");
  const compiler = /^CXX = (.*)/m.exec(readFileSync(join(include, "verilated.mk"), "utf8"))?.[1] ?? "c++";
  const flags = [...FLAGS.split(" "), `-I${include}`, `-I${include}/vltstd`];
  known = { compiler, include, flags, stamp: `${version}\n${FLAGS}\n` };
  return known;
}

export async function runCompiler(job: JudgeJob, cwd: string, args: string[]): Promise<string> {
  const { compiler } = await findToolchain(job);
  const result = await compilers(() => runTool([compiler, ...args], { cwd, signal: job.signal }));
  if (result.exitCode !== 0) throw new CompilerFailure(result);
  return result.output;
}

/** Does the work for every item at once. The first failure stops the rest, and is thrown when they have stopped. */
export async function allOrFirstFailure<Item, Made>(
  job: JudgeJob,
  items: Item[],
  work: (job: JudgeJob, item: Item, index: number) => Promise<Made>,
): Promise<Made[]> {
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(job.signal ? [job.signal] : [])]);
  setMaxListeners(0, signal);
  const pending = items.map((item, index) => work({ ...job, signal }, item, index));
  await Promise.all(pending.map((each) => each.catch((error) => failure.abort(error))));
  signal.throwIfAborted();
  return Promise.all(pending);
}

/** What the compiler makes of these arguments, from the cache if it has this key. */
export async function cachedFile(
  job: JudgeJob,
  key: string,
  cwd: string,
  args: () => Promise<string[]>,
): Promise<string> {
  const file = join(cacheFolder("objects"), `${digestOf((await findToolchain(job)).stamp, key)}.o`);
  if (isCached(file)) return file;
  const draft = `${file}-${randomUUID()}`;
  try {
    await runCompiler(job, cwd, [...(await args()), "-o", draft]);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  return file;
}

export const cachedObject: typeof cachedFile = (job, key, cwd, args) =>
  cachedFile(job, key, cwd, async () => [...(await args()), "-c"]);

/** A piece of Verilator's run-time library: from the image if it has it, or else compiled once. */
export async function runtimeObject(job: JudgeJob, name: string): Promise<string> {
  const { stamp, flags, include } = await findToolchain(job);
  const warm = join(process.env.AIRLAB_SIM_CACHE ?? "/opt/airlab-sim", "runtime");
  const object = join(warm, `${name}.o`);
  if (isFile(object) && readFileSync(join(warm, "stamp"), "utf8") === stamp) return object;
  const own = {
    // The headers of lz4 and zlib lie beside Verilator's own folder.
    verilated_fst_c: ["-O1", "-idirafter", join(include, "../../../include")],
    verilated_covergroup: ["-O0", "-DVM_COVERAGE=1"],
  }[name] ?? ["-O0"];
  return cachedObject(job, `${name} ${own}`, job.scratch, async () => [...flags, ...own, join(include, `${name}.cpp`)]);
}

/**
 * Verilator's headers take most of a small design's compile time. Precompiled they are 100 MB and differ from build
 * to build, so they are made in the cache on first use instead of being in the image.
 */
export function sharedHeader({ stamp, compiler, flags }: Toolchain): {
  options(): string[];
  make(): Promise<unknown>;
  start(): void;
} {
  const folder = cacheFolder(`headers/${digestOf(stamp, ...MODEL_FLAGS)}`);
  const header = join(folder, "airlab.h");
  const isReady = (): boolean => isFile(`${header}.gch`);
  const launch = (): ReturnType<typeof spawn> => {
    for (const old of entriesOf(cacheFolder("headers")))
      if (basename(old) !== basename(folder)) rmSync(old, { recursive: true, force: true });
    const text = ["verilated.h", "verilated_timing.h", "verilated_cov.h"]
      .map((name) => `#include "${name}"\n`)
      .join("");
    if (!isFile(header)) writeFileSync(header, text);
    const script = '[ -f airlab.h.gch ] || { "$@" -x c++-header airlab.h -o draft && mv draft airlab.h.gch; }';
    const command = ["lock", "sh", "-c", script, "sh", compiler, ...flags, ...MODEL_FLAGS, "-O0"];
    return spawn("flock", command, { cwd: folder, detached: true, stdio: "ignore" }).on("error", () => {});
  };
  return {
    options: () => (isReady() ? ["-include", header] : []),
    make: async () => isReady() || once(launch(), "exit"),
    start: () => void (isReady() || launch().unref()),
  };
}
