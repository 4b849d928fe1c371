import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Progress, ProgressEvent } from "../../shared/progress.ts";
import { formatBytes } from "../text/bytes.ts";
import type { Client, Package, PackageSource, Partials } from "./packages/client.ts";
import { downloadsIn } from "./packages/downloads.ts";

/** One source's download, which may take its client several runs. */
export interface Fetching {
  source: PackageSource;
  client: Client;
  packages: Package[];
  /** What the client's current run gets, and where it puts that. */
  batch: Package[];
  folder: string;
  /** What its earlier runs moved into the store. */
  stored: Arrival;
}

/** The packages that have begun to arrive, and their bytes so far. */
export interface Arrival {
  files: number;
  bytes: number;
}

/** What each client does before the first byte of a package comes. */
const PREPARING: Record<PackageSource, string> = {
  debian: "apt is reading its index",
  conda: "micromamba is reading its index",
  npm: "npm is looking them up",
  pip: "getting a Python, and looking them up",
};

export const titleOfFetch = ({ source, packages }: Pick<Fetching, "source" | "packages">): string =>
  `Fetching ${packages.length} ${source} ${packages.length === 1 ? "package" : "packages"}`;

/** 0 if any size is unknown, as in npm's and pip's records. */
const sizeOf = (packages: Package[]): number =>
  packages.every(({ bytes }) => bytes) ? packages.reduce((sum, { bytes = 0 }) => sum + bytes, 0) : 0;

/** What to tell the user when `seen` has come in the client's current run. */
export function describeFetch(fetching: Fetching, seen: Arrival): ProgressEvent {
  const { source, packages, batch, stored } = fetching;
  const text = titleOfFetch(fetching);
  const [files, bytes, total] = [stored.files + seen.files, stored.bytes + seen.bytes, sizeOf(packages)];
  // With no total there is no estimate of the time left, which packages of such different sizes would make absurd.
  const say = (state: string): ProgressEvent => ({ type: "count", text: `${text}: ${state}`, done: files, total: 0 });
  if (seen.bytes === 0) return say(`${files === 0 ? "none yet" : `${files} so far`}; ${PREPARING[source]}`);
  if (total === 0) return say(`${files > 0 ? `${files} of ${packages.length}, ` : ""}${formatBytes(bytes)} so far`);
  // micromamba goes on unpacking long after the last byte.
  if (seen.bytes >= sizeOf(batch)) return say(`${formatBytes(bytes)} arrived; unpacking and checking`);
  return { type: "bytes", text, done: bytes, total };
}

/** What the client's current run has written. npm's cache is shared, so a file from before `since` is not this run's. */
export async function measureFetch(
  { client, batch, folder }: Fetching,
  partials?: Partials,
  since = 0,
): Promise<Arrival> {
  const isWanted = (file: string): boolean => batch.some((pkg) => client.isFileOf(pkg, basename(file)));
  // By name, since pip holds a wheel in both folders for a while.
  const sizes = new Map<string, number>();
  async function add(file: string, notBefore = 0): Promise<void> {
    const found = await stat(file).catch(() => undefined);
    const name = basename(file);
    if (found && found.mtimeMs >= notBefore) sizes.set(name, Math.max(found.size, sizes.get(name) ?? 0));
  }
  for (const file of (await downloadsIn(folder)).filter(isWanted)) await add(file);
  for (const file of partials ? await downloadsIn(partials.folder) : []) {
    if (!partials?.areNamed || isWanted(file)) await add(file, since);
  }
  return { files: [...sizes.keys()].filter(isWanted).length, bytes: [...sizes.values()].reduce((a, b) => a + b, 0) };
}

/** Reports on the disk's state while `work` runs, since the clients print no progress that a program can read. */
export async function withFetchProgress<T>(progress: Progress, fetching: Fetching, work: () => Promise<T>): Promise<T> {
  const ended = new AbortController();
  const since = Date.now();
  async function watch(): Promise<void> {
    // If the client cannot even say this, its download fails with the reason.
    const partials = await fetching.client.partials?.().catch(() => undefined);
    let most: Arrival = { files: 0, bytes: 0 };
    while (await sleep(500, true, { signal: ended.signal }).catch(() => false)) {
      const seen = await measureFetch(fetching, partials, since);
      // A file is out of sight while its client moves it.
      most = { files: Math.max(most.files, seen.files), bytes: Math.max(most.bytes, seen.bytes) };
      progress(describeFetch(fetching, most));
    }
  }
  const watching = watch();
  try {
    return await work();
  } finally {
    ended.abort();
    await watching;
  }
}
