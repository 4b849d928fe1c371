import { lstat, readdir, readlink, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { ifPresent, listFiles, readText } from "../../../shared/system/files.ts";
import { shortHash } from "../../../shared/system/hash.ts";
import { type Home, homeAt, sharedRoot } from "../../home.ts";
import type { Job } from "../../job.ts";
import { privatePaths } from "../../lab/engine/private-config.ts";
import { HOST_SETS, programsFolder, toolsFolder } from "../../lab/engine/private-install.ts";
import { blobPath } from "../../provision/images/blobs.ts";
import { IMAGE_NAMES } from "../../provision/images/names.ts";
import type { BuildPlan } from "../../provision/images/plan.ts";
import { recipeOf } from "../../provision/images/recipe.ts";
import { type BuildRecord, readBuildRecords } from "../../provision/images/record.ts";
import { currentIdOf, installPaths } from "../../provision/lab-file/installed.ts";
import type { Lock } from "../../provision/lock/lock-file.ts";
import { storePath } from "../../provision/packages/store.ts";
import { exclusively } from "../../system/mutex.ts";
import { blobsOf } from "../bundle/manifest.ts";
import { storedHashes } from "../bundle/sources.ts";
import { usesOf } from "./in-use.ts";
import type { Machine } from "./machine.ts";
import { PARTIAL } from "./place-file.ts";
import { installing } from "./system.ts";
import { engineFolderOf, type Installed, placeOf, readInstalled, type Version } from "./versions.ts";

/** The lab that the command was run on, which is kept whether or not it was installed. */
export interface LabInHand {
  lock: Lock;
  plan: BuildPlan;
}

export interface Pruned {
  kept: string[];
  versions: string[];
  images: string[];
  /** Of files under the home. What the engine frees is not counted. */
  bytes: number;
}

/** Frees what the current version, the previous one, the lab in hand and any user's running lab do not need. */
export function prune(job: Job, machine: Machine, inHand?: LabInHand): Promise<Pruned> {
  const { home } = job;
  async function work(): Promise<Pruned> {
    const installed = await readInstalled(home);
    const { current, previous } = installed;
    if ((await currentIdOf(home)) !== current?.id) {
      throw new AirlabError("The current version is damaged, so what it needs is not known.", "Install it again.");
    }
    const usual = [current, previous].filter((version) => version !== undefined);
    const uses = await usesOf(home, installed.all);
    // Versions share programs and images. A process that one of the usual two accounts for holds no other.
    const served = new Set(uses.filter(({ version }) => usual.includes(version)).map(({ pid }) => pid));
    const inUse = uses.filter(({ pid }) => !served.has(pid)).map(({ version }) => version);
    const kept = [...new Set([...usual, ...inUse])];
    const builds = await buildsToKeep(home, kept, inHand);
    const stages = [...(inHand?.plan.stages.values() ?? [])];
    const tags = [...builds.flatMap(({ images }) => Object.values(images)), ...stages].map(({ tag }) => tag);
    const images = await machine.dropImages(job, new Set(tags));

    const versions = await others(
      installPaths(home).versions,
      kept.map(({ folder }) => folder),
    );
    // The versions go last, since only they say which shared files were theirs.
    const unneeded = [
      ...(await sharedFiles(home, installed, kept, inHand)),
      ...(await buildFiles(home, builds, inHand)),
      ...(await programFolders(home, kept, inHand)),
      ...versions,
    ];
    let bytes = 0;
    for (const path of new Set(unneeded)) {
      job.signal.throwIfAborted();
      bytes += await bytesBelow(path);
      await rm(path, { recursive: true, force: true });
    }
    return { kept: kept.map(({ id }) => id), versions: versions.map((folder) => basename(folder)), images, bytes };
  }
  return installing(job, () => exclusively(job, "build", () => exclusively(job, "bundle", work)));
}

/** Where nothing is installed, the latest other build stands in for the previous version. */
async function buildsToKeep(home: Home, kept: Version[], inHand?: LabInHand): Promise<BuildRecord[]> {
  const records = await readBuildRecords(home);
  const own = records.filter(({ key }) => key === inHand?.plan.key);
  const latest = records.filter((record) => !own.includes(record)).slice(0, 2 - own.length);
  return [...own, ...(kept.length > 0 ? kept.map(({ manifest }) => manifest.build) : latest)];
}

/** Weights and packages that only dropped versions brought, and what interrupted installs left of others. */
export async function sharedFiles(
  home: Home,
  { all }: Installed,
  kept: Version[],
  inHand?: LabInHand,
): Promise<string[]> {
  const placesOf = (version: Version) =>
    version.manifest.files
      .filter(({ path }) => /^(models\/blobs|store)\//.test(path))
      .map((file) => ({ place: placeOf(home, version, file), hash: file.hash }));
  const locked = inHand ? [...storedHashes(inHand.lock)].map((hash) => storePath(home, hash)) : [];
  const needed = new Set([...kept.flatMap(placesOf).map(({ place }) => place), ...locked]);
  // A model that was added on this machine may share weights with one that came in a bundle.
  const names = join(home.models, "manifests");
  const models = (await Promise.all((await listFiles(names)).map((name) => readText(join(names, name))))).join();
  return all
    .flatMap(placesOf)
    .flatMap(({ place, hash }) => [
      `${place}${PARTIAL}`,
      ...(needed.has(place) || models.includes(hash) ? [] : [place]),
    ]);
}

async function buildFiles(home: Home, builds: BuildRecord[], inHand?: LabInHand): Promise<string[]> {
  const named = (folder: string, key: string) => join(folder, `${shortHash(key)}.json`);
  const blobs = builds.flatMap((build) => blobsOf(build).map(({ hash }) => blobPath(home, hash)));
  const stages = join(home.images, "stages");
  const layers = inHand ? IMAGE_NAMES.flatMap((name) => recipeOf(inHand.plan.targets[name]).layers) : [];
  const memos = layers.flatMap((layer) => ("key" in layer ? [named(stages, layer.key)] : []));
  return [
    ...(await others(
      home.builds,
      builds.map(({ key }) => named(home.builds, key)),
    )),
    ...(await others(stages, memos)),
    ...(await others(join(home.images, "sha256"), blobs)),
  ];
}

async function programFolders(home: Home, kept: Version[], inHand?: LabInHand): Promise<string[]> {
  const { current } = privatePaths(homeAt(sharedRoot(home)));
  const started = await ifPresent(readlink(current));
  return others(toolsFolder(home), [
    ...kept.map(({ manifest }) => engineFolderOf(home, manifest)),
    ...(inHand ? HOST_SETS.map((set) => programsFolder(home, inHand.lock, set)) : []),
    // A private engine may be running from it.
    ...(started ? [resolve(dirname(current), started)] : []),
  ]);
}

/** The entries of a folder, but for those to keep. */
async function others(folder: string, keep: string[]): Promise<string[]> {
  const names = (await ifPresent(readdir(folder))) ?? [];
  return names.map((name) => join(folder, name)).filter((path) => !keep.includes(path));
}

async function bytesBelow(path: string): Promise<number> {
  const files = [path, ...(await listFiles(path)).map((name) => join(path, name))];
  const sizes = await Promise.all(files.map((file) => ifPresent(lstat(file))));
  return sizes.reduce((sum, info) => sum + (info?.isFile() ? info.size : 0), 0);
}
