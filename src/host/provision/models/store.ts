import { chmod, chown, copyFile, mkdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { blobPath, DEFAULT_HOST, manifestPath } from "../../../shared/model/store-paths.ts";
import { errorCode, exists, ifPresent, listFiles, readText, writeAtomically } from "../../../shared/system/files.ts";
import { hashFile } from "../../../shared/system/hash.ts";
import { suggest } from "../../../shared/text/suggest.ts";
import type { ModelBlob } from "../lock/locked-model.ts";
import { formatManifest, parseManifest } from "./manifest.ts";

/** A blob whose hash has been checked. Without `file`, it is in the store already. */
export interface Staged extends ModelBlob {
  file?: string;
}

/** The manifests of any Ollama store, by the name that Ollama lists, in lower case. */
export async function manifestsIn(store: string): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const path of await listFiles(join(store, "manifests"))) {
    const [host, owner, model, tag, ...deeper] = path.toLowerCase().split("/");
    if (!tag || deeper.length > 0 || tag.startsWith(".") || tag.endsWith(".tmp")) continue;
    const prefix = host !== DEFAULT_HOST ? `${host}/${owner}/` : owner !== "library" ? `${owner}/` : "";
    found.set(`${prefix}${model}:${tag}`, join(store, "manifests", path));
  }
  return found;
}

export async function blobsOf(store: string, name: string): Promise<ModelBlob[]> {
  const manifests = await manifestsIn(store);
  const file = manifests.get(name);
  if (file) return parseManifest(await readText(file), name);
  const remedy = manifests.size > 0 ? suggest(name, [...manifests.keys()]) : "Add one with `airlab model add`.";
  throw badInput(`The store has no model named ${name}.`, remedy);
}

/** Reads the whole blob. */
export async function hasBlob(store: string, { hash }: Pick<ModelBlob, "hash">): Promise<boolean> {
  return (await ifPresent(hashFile(join(store, blobPath(hash))))) === hash;
}

/** Whether each blob is there at its full size. It reads none. */
export async function isComplete(store: string, blobs: ModelBlob[]): Promise<boolean> {
  const found = await Promise.all(blobs.map(({ hash }) => ifPresent(stat(join(store, blobPath(hash))))));
  return blobs.every(({ bytes }, index) => found[index]?.size === bytes);
}

/** Moves a model into the store, the manifest last. If that or `record` fails, the store is put back as it was. */
export async function commit(
  store: string,
  name: string,
  blobs: Staged[],
  record?: () => Promise<void>,
): Promise<void> {
  const manifest = join(store, manifestPath(name));
  const before = await ifPresent(readText(manifest));
  const replaced = await blobsOf(store, name).catch(() => []);
  const added: string[] = [];
  try {
    await openFolder(store, join(store, "blobs"));
    for (const { hash, file } of new Map(blobs.map((blob) => [blob.hash, blob])).values()) {
      const target = join(store, blobPath(hash));
      if (file && !(await exists(target))) added.push(target);
      if (file) await move(file, target);
    }
    await openFolder(store, dirname(manifest));
    await writeAtomically(manifest, formatManifest(blobs));
    await record?.().catch(async (error) => {
      await (before === undefined ? rm(manifest) : writeAtomically(manifest, before));
      throw error;
    });
  } catch (error) {
    for (const file of added) await rm(file, { force: true });
    throw error;
  }
  await dropUnused(store, replaced);
}

/** Removes a model, and the blobs that no other uses. Returns the bytes freed. */
export async function discard(store: string, name: string): Promise<number> {
  const blobs = await blobsOf(store, name).catch(() => []);
  const file = (await manifestsIn(store)).get(name);
  if (file) await rm(file);
  return dropUnused(store, blobs);
}

async function dropUnused(store: string, blobs: ModelBlob[]): Promise<number> {
  // As text, so that a damaged manifest still keeps what it names.
  const manifests = await Promise.all([...(await manifestsIn(store)).values()].map(readText));
  const unused = blobs.filter(({ hash }) => !manifests.some((text) => text.includes(hash)));
  for (const { hash } of unused) await rm(join(store, blobPath(hash)), { force: true });
  return unused.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** Ollama may run as another user, whatever the caller's umask. */
async function openFolder(store: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (let path = folder; path.startsWith(store); path = dirname(path)) await chmod(path, 0o755);
}

async function move(file: string, target: string): Promise<void> {
  // The converter runs as nobody.
  if (process.getuid?.() === 0) await chown(file, 0, 0);
  await chmod(file, 0o644);
  try {
    await rename(file, target);
  } catch (error) {
    // The store may be a link to a larger disk.
    if (errorCode(error) !== "EXDEV") throw error;
    const draft = `${target}.tmp`;
    await rm(draft, { force: true });
    await copyFile(file, draft)
      .then(() => rename(draft, target))
      .finally(() => rm(draft, { force: true }));
    await rm(file);
  }
}
