import { mkdir, rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { AirlabError } from "../../shared/error.ts";
import type { Job } from "../job.ts";
import { exclusively } from "../system/mutex.ts";
import { requireSpace } from "../system/space.ts";
import { type Fetching, titleOfFetch, withFetchProgress } from "./fetch-progress.ts";
import { type Lock, packagesOf, setsOf } from "./lock/lock-file.ts";
import { sourceOf } from "./lock/requests.ts";
import { type Client, type Clients, type Package, type PackageSource, SOURCES } from "./packages/client.ts";
import { downloadsIn } from "./packages/downloads.ts";
import { adopt, stateInStore, storePath } from "./packages/store.ts";

/** The mirror no longer has these locked versions. */
export class DroppedPackages extends AirlabError {
  constructor(readonly packages: Package[]) {
    super(
      `The Debian mirror no longer has ${packages.map((pkg) => `${pkg.name} ${pkg.version}`).join(", ")}.`,
      "Run `airlab setup` without --frozen to lock them anew, or set AIRLAB_DEBIAN_MIRROR to a snapshot that has them.",
    );
  }
}

/** micromamba unpacks what it downloads, and a compiler unpacks to about six times its size. */
const ROOM_PER_BYTE: Record<PackageSource, number> = { debian: 1, conda: 7, npm: 1, pip: 1 };

/** Fills the store with every locked package. With a full store, no client runs. */
export function fetchPackages(job: Job, clients: Clients, lock: Lock): Promise<{ fetched: number; total: number }> {
  return exclusively(job, "store", async () => {
    const counts = { fetched: 0, total: 0 };
    for (const source of SOURCES) {
      const all = setsOf(lock).flatMap((set) => (sourceOf(set) === source ? packagesOf(lock, set) : []));
      const wanted = [...new Map(all.map((pkg) => [pkg.hash, pkg])).values()];
      counts.total += wanted.length;
      counts.fetched += await fetchFrom(job, source, clients[source], wanted);
    }
    return counts;
  });
}

async function fetchFrom(job: Job, source: PackageSource, client: Client, wanted: Package[]): Promise<number> {
  const incoming = join(job.home.store, "incoming");
  const folder = join(incoming, source);
  // A killed run leaves its downloads here.
  await collect(job, client, wanted, folder);
  const missing = await findMissing(job, wanted);
  if (missing.length === 0) return 0;

  const total = missing.reduce((sum, pkg) => sum + (pkg.bytes ?? 0), 0);
  await requireSpace(job.home.store, total * ROOM_PER_BYTE[source], `fetching ${source} packages`);
  const fetching: Fetching = { source, client, packages: missing, batch: [], folder, stored: { files: 0, bytes: 0 } };
  const text = titleOfFetch(fetching);
  job.progress({ type: "step", text });
  try {
    await download(job, fetching);
  } catch (error) {
    // Those are kept, and the next run goes on from there.
    job.progress({ type: "step", text: `${text}: stopped after ${fetching.stored.files} of them` });
    throw error;
  }
  job.progress({ type: "count", text, done: missing.length, total: missing.length });
  await rm(incoming, { recursive: true, force: true });
  return missing.length;
}

async function download(job: Job, fetching: Fetching): Promise<void> {
  const { client, packages, folder, stored } = fetching;
  const findDropped = client.dropped?.bind(client, packages);
  const dropped = findDropped ? await withFetchProgress(job.progress, fetching, findDropped) : [];
  if (dropped.length > 0) throw new DroppedPackages(dropped);

  for (const batch of batches(packages)) {
    await mkdir(folder, { recursive: true });
    let arrived: Map<Package, boolean>;
    try {
      await withFetchProgress(job.progress, { ...fetching, batch }, () => client.download(batch, folder));
    } finally {
      // Whole files are kept even after a failure or Ctrl-C, so that the next run goes on from there.
      arrived = await collect(job, client, batch, folder);
      for (const [{ hash }] of [...arrived].filter(([, isGood]) => isGood)) {
        stored.files += 1;
        stored.bytes += (await stat(storePath(job.home, hash))).size;
      }
    }
    const bad = batch.filter((pkg) => !arrived.get(pkg));
    if (bad.length > 0) throw corrupt(bad);
  }
}

async function findMissing({ home, progress, signal }: Job, wanted: Package[]): Promise<Package[]> {
  const missing: Package[] = [];
  for (const pkg of wanted) {
    signal.throwIfAborted();
    const state = await stateInStore(home, pkg.hash);
    if (state === "present") continue;
    if (state === "damaged") {
      progress({ type: "notice", text: `${pkg.file} was damaged in the store, and is fetched again.` });
      await rm(storePath(home, pkg.hash));
    }
    missing.push(pkg);
  }
  return missing;
}

/** A client takes one version of a name at a time. */
function batches(packages: Package[]): Package[][] {
  const result: Package[][] = [];
  const seen = new Map<string, number>();
  for (const pkg of packages) {
    const index = seen.get(pkg.name) ?? 0;
    seen.set(pkg.name, index + 1);
    result[index] ??= [];
    result[index].push(pkg);
  }
  return result;
}

/** Moves good downloads into the store and removes the folder. Says, for each file found, whether it was good. */
async function collect(job: Job, client: Client, wanted: Package[], folder: string): Promise<Map<Package, boolean>> {
  const arrived = new Map<Package, boolean>();
  for (const file of await downloadsIn(folder)) {
    const pkg = wanted.find((candidate) => client.isFileOf(candidate, basename(file)));
    if (pkg) arrived.set(pkg, await adopt(job.home, file, pkg.hash));
  }
  await rm(folder, { recursive: true, force: true });
  return arrived;
}

function corrupt(packages: Package[]): AirlabError {
  return new AirlabError(
    `Corrupt download: ${packages.map((pkg) => pkg.file).join(", ")} did not arrive with the hash in the lock. It was discarded.`,
    "Run this again. If it happens again, the mirror or a proxy serves other bytes than were locked: tell whoever runs it.",
  );
}
