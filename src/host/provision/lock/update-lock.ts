import { isDeepStrictEqual } from "node:util";
import { badInput } from "../../../shared/error.ts";
import { suggest } from "../../../shared/text/suggest.ts";
import { asset } from "../../assets.ts";
import type { Job } from "../../job.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import { platformOf } from "../lab-file/target.ts";
import { type Clients, NoBuild, type Package, type PackageSet } from "../packages/client.ts";
import { fitForPython, isLabPython, PYTHON, pythonAmong } from "../packages/python.ts";
import { lockSupplies } from "../supplies/lock.ts";
import {
  configHash,
  formatLock,
  type Lock,
  packagesOf,
  readApprovedLock,
  readLock,
  setsOf,
  writeLock,
} from "./lock-file.ts";
import { DEBIAN_BASE, MANUALS, OLLAMA_CPU, requestsOf, type SetName, sourceOf } from "./requests.ts";

export interface LockChange {
  set: SetName;
  name: string;
  from?: string;
  to?: string;
}

export interface LockOptions {
  /** Packages to move to their newest versions. Everything else stays where it can. */
  update?: string[] | "all";
}

/** Brings the lock in line with the lab. Only sets that changed are resolved, so most edits need no network. */
export async function updateLock(
  job: Job,
  clients: Clients,
  lab: Lab,
  { update = [] }: LockOptions = {},
): Promise<{ lock: Lock; changes: LockChange[] }> {
  const own = await readApprovedLock(lab);
  const lock: Lock = { format: 1, platform: platformOf(lab.config), config: configHash(lab.config), sets: {} };
  lock.supplies = await lockSupplies(job, lab, own?.supplies);
  if (own?.models) lock.models = own.models;
  // A new lab starts from the versions that airlab was tested with.
  const earlier = own ?? (await readLock(asset("lab.lock.json")));
  const old = earlier?.platform === lock.platform ? earlier : { ...lock, sets: {} };
  if (update !== "all") requireKnown(update, old);
  const isUpdated = (pkg: Package) => update === "all" || update.includes(pkg.name);

  const requests = Object.entries(await requestsOf(lab.config)) as [SetName, string[]][];
  const changed = requests
    .filter(
      ([set, request]) => !isDeepStrictEqual(old.sets[set]?.request, request) || packagesOf(old, set).some(isUpdated),
    )
    .map(([set]) => set);
  // Debian's sets share one base, so they move together.
  const movesWith = (a: SetName, b: SetName) => a === b || (sourceOf(a) === "debian" && sourceOf(b) === "debian");

  async function resolveSet(set: SetName, request: string[]): Promise<PackageSet> {
    if (request.length === 0) return { request, packages: [] };
    job.progress({ type: "step", text: `Resolving ${set}` });
    const peers = setsOf(old).filter((other) => movesWith(set, other));
    const earlier = peers.flatMap((peer) => packagesOf(old, peer));
    const kept = (sourceOf(set) === "conda" ? fitForPython(earlier) : earlier).filter((pkg) => !isUpdated(pkg));
    // These are for the simulators' Python: what lab.yaml adds, where it can be.
    const python =
      set === "conda/extra" || set === "conda/slang" ? pythonAmong(packagesOf(lock, "conda/sim")) : undefined;
    const prefer = python ? [...kept.filter(({ name }) => name !== "python"), python] : kept;
    const base = (sourceOf(set) === "debian" && lock.sets[DEBIAN_BASE]?.packages) || [];
    const baseSpecs = base.map((pkg) => `${pkg.name}=${pkg.version}`);
    // A back end fits only its own release, and a version such as 0.17 matches several.
    const cuda = set === OLLAMA_CPU && packagesOf(lock, "conda/ollama").find(({ name }) => name === "ollama");
    const specs = cuda ? [`ollama==${cuda.version}=cpu_*`] : [...baseSpecs, ...request];
    const closure = await clients[sourceOf(set)].resolve(specs, prefer);
    // Ollama's CPU build is installed beside the CUDA one, which brings the libraries that both need.
    const only = set === OLLAMA_CPU ? ["ollama"] : set === MANUALS ? request : undefined;
    const isOwn = (pkg: Package) => only?.includes(pkg.name) ?? !base.some(({ hash }) => hash === pkg.hash);
    const packages = closure.filter(isOwn);
    const other = python && pythonAmong(packages);
    if (other && !isLabPython(other)) {
      const text = `packages.conda needs Python ${other.version}, so the lab's python3, which is ${PYTHON}, cannot import them.`;
      job.progress({ type: "notice", text });
    }
    const order = (pkg: Package) => `${pkg.name} ${pkg.path}`;
    return { request, packages: packages.sort((a, b) => (order(a) < order(b) ? -1 : 1)) };
  }

  const lacking: string[] = [];
  for (const [set, request] of requests) {
    const kept = changed.some((other) => movesWith(set, other)) ? undefined : old.sets[set];
    try {
      lock.sets[set] = kept ?? (await resolveSet(set, request));
    } catch (error) {
      if (!(error instanceof NoBuild)) throw error;
      lacking.push(`  ${set}: ${error.names.join(", ")}. ${error.remedy}`);
    }
  }
  if (lacking.length > 0) {
    const message = `These packages have no build for ${lock.platform}:\n${lacking.join("\n")}`;
    throw badInput(message, "Correct or remove them in lab.yaml, or change its platform. The lock is unchanged.");
  }
  if (!own || formatLock(own) !== formatLock(lock)) await writeLock(lab, own, lock);
  return { lock, changes: setsOf(lock).flatMap((set) => compare(set, packagesOf(old, set), packagesOf(lock, set))) };
}

function requireKnown(names: string[], lock: Lock): void {
  const known = setsOf(lock).flatMap((set) => packagesOf(lock, set).map((pkg) => pkg.name));
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const hint = suggest(unknown, known);
  throw badInput(
    `The lock has no package named ${unknown}.`,
    hint.startsWith("Did") ? hint : "See the names in the lock.",
  );
}

function compare(set: SetName, before: Package[], after: Package[]): LockChange[] {
  const label = (pkg: Package) => (sourceOf(set) === "conda" ? `${pkg.version} ${pkg.build}` : pkg.version);
  const [from, to] = [before, after].map((list) => new Map(list.map((pkg) => [pkg.name, label(pkg)])));
  return [...new Set([...before, ...after].map((pkg) => pkg.name))]
    .map((name) => ({ set, name, from: from?.get(name), to: to?.get(name) }))
    .filter((change) => change.from !== change.to);
}

export function describeChange({ set, name, from, to }: LockChange): string {
  const what = from && to ? `${from} -> ${to}` : to ? `${to} added` : `${from} removed`;
  return `${name} ${what} (${set})`;
}
