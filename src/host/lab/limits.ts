import type { ContainerCreateOptions } from "dockerode";
import { messageOf } from "../../shared/error.ts";
import type { LabLimits } from "../provision/lab-file/run-settings.ts";
import type { Box } from "./engine/box.ts";
import { BrokenSeal } from "./seal/seal.ts";

const PERIOD_US = 100_000;
/** Version 2's files, and then version 1's. */
const CGROUP_FILES = ["memory.max", "cpu.max", "memory/memory.limit_in_bytes", "cpu/cpu.cfs_quota_us"];
const READ = `cd /sys/fs/cgroup; for f in ${CGROUP_FILES.join(" ")}; do [ ! -r $f ] || { read -r value _ < $f; echo "$f $value"; }; done`;

const quotaOf = (cpus: number): number => Math.round(cpus * PERIOD_US);

export function describeLimits({ memory, cpus }: LabLimits): string[] {
  return [
    memory && `${Number((memory / 2 ** 30).toPrecision(3))} GiB of memory`,
    cpus && `${cpus} CPU${cpus === 1 ? "" : "s"}`,
  ].flatMap((text) => text || []);
}

export function addLimits({ HostConfig: host = {} }: ContainerCreateOptions, { memory, cpus }: LabLimits = {}): void {
  if (memory) Object.assign(host, { Memory: memory, MemorySwap: memory });
  if (cpus) Object.assign(host, { CpuPeriod: PERIOD_US, CpuQuota: quotaOf(cpus) });
}

/** Some engines refuse a limit that they cannot set. The lab then starts without, and `unenforced` finds that out. */
export async function orWithoutLimits<T>(
  limits: LabLimits | undefined,
  start: (limits?: LabLimits) => Promise<T>,
): Promise<T> {
  try {
    return await start(limits);
  } catch (error) {
    if (!limits || error instanceof BrokenSeal || !/cgroup|CPU cfs/i.test(messageOf(error))) throw error;
    return start(undefined);
  }
}

/** Those limits that the kernel does not hold a container to. Other engines accept a limit, and then leave it out. */
export async function unenforced(box: Box, limits: LabLimits = {}): Promise<LabLimits> {
  if (describeLimits(limits).length === 0) return {};
  return unenforcedIn((await box.run(["sh", "-c", READ], { cwd: "/", timeoutMs: 60_000 })).stdout, limits);
}

export function unenforcedIn(cgroup: string, { memory, cpus }: LabLimits): LabLimits {
  const holds = (name: string, most: number) =>
    [...cgroup.matchAll(new RegExp(`^${name}\\S+ (\\d+)$`, "gm"))].some(([, value]) => Number(value) <= most);
  return {
    ...(memory && !holds("memory", memory) && { memory }),
    ...(cpus && !holds("cpu", quotaOf(cpus)) && { cpus }),
  };
}

export function noteOnLimits(lapsed: LabLimits): string[] {
  const names = describeLimits(lapsed);
  if (names.length === 0) return [];
  return [
    `This host does not enforce lab.yaml's limit of ${names.join(" and ")}: the engine has no cgroup for it. See docs/administration.md.`,
  ];
}
