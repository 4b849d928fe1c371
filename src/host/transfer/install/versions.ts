import { readdir, rename, rm, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import { toolsFolder } from "../../lab/engine/private-install.ts";
import { currentIdOf, installPaths, versionPaths } from "../../provision/lab-file/installed.ts";
import { parseStored } from "../../text/stored-json.ts";
import { flushFolder } from "../bundle/durable.ts";
import { Name } from "../bundle/layout.ts";
import { type FileEntry, type Manifest, parseManifest, versionSchema } from "../bundle/manifest.ts";

const recordSchema = z.object({
  format: z.literal(1),
  /** When its bundle was made. */
  packed: z.iso.datetime(),
  /** The version that it took over from. */
  previous: versionSchema.optional(),
  signature: z.object({ state: z.string(), key: z.string().optional() }).optional(),
  /** The hash of the site policy that it carries. */
  policy: z.string().optional(),
  /** The link that its install put on PATH. */
  command: z.string().optional(),
});
export type InstallRecord = z.output<typeof recordSchema>;

/** A bundle's contents on this machine, whole or not. */
export interface Version {
  id: string;
  folder: string;
  manifest: Manifest;
  /** Only one that passed its audit here has this. */
  record?: InstallRecord;
}

export interface Installed {
  all: Version[];
  current?: Version;
  previous?: Version;
}

/** A version that cannot be read is left out, so that installing can mend it. */
export async function readInstalled(home: Home): Promise<Installed> {
  const paths = installPaths(home);
  const ids = (await ifPresent(readdir(paths.versions))) ?? [];
  const read = await Promise.allSettled(ids.map((id) => readVersion(id, join(paths.versions, id))));
  const all = read.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const currentId = await currentIdOf(home);
  const current = all.find(({ id }) => id === currentId);
  return { all, current, previous: all.find(({ id, record }) => record && id === current?.record?.previous) };
}

export type InstalledStatus = { version: string; system?: string } & Pick<InstallRecord, "signature">;

export async function installedStatus(home: Home): Promise<InstalledStatus | null> {
  const version = await currentIdOf(home);
  const record = await readText(versionPaths(installPaths(home).current).record)
    .then((text) => recordSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
  return version ? { version, system: home.system, signature: record?.signature } : null;
}

async function readVersion(id: string, folder: string): Promise<Version> {
  const [file, { record }] = [join(folder, Name.manifest), versionPaths(folder)];
  const text = await ifPresent(readText(record));
  const manifest = parseManifest(await readText(file), file);
  return { id, folder, manifest, record: text ? parseStored(text, recordSchema, record, "") : undefined };
}

/** The record names the version before, so that one rename changes both `current` and what `rollback` finds. */
export async function makeCurrent(home: Home, version: Version, record: InstallRecord): Promise<void> {
  await writeAtomically(versionPaths(version.folder).record, `${JSON.stringify(record)}\n`);
  await flushFolder(version.folder);
  await replaceLink(installPaths(home).current, join("versions", version.id));
}

export async function replaceLink(link: string, target: string): Promise<void> {
  const draft = `${link}.new`;
  await rm(draft, { force: true });
  await symlink(target, draft);
  await rename(draft, link);
  await flushFolder(dirname(link));
}

/** Where a file of a version is installed. Weights, packages and the engine are shared between versions. */
export function placeOf(home: Home, { folder, manifest }: Version, { path }: Pick<FileEntry, "path">): string {
  const inside = path.slice(path.indexOf("/") + 1);
  if (path.startsWith("models/blobs/")) return join(home.models, inside);
  if (path.startsWith("store/")) return join(home.store, inside);
  if (path.startsWith("engine/")) return join(engineFolderOf(home, manifest), inside);
  return join(folder, path);
}

/** Where the private engine looks for this version's Podman. */
export function engineFolderOf(home: Home, manifest: Manifest): string {
  return join(toolsFolder(home), manifest.engine);
}
