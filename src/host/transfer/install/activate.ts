import { chmod, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ifPresent, writeAtomically } from "../../../shared/system/files.ts";
import { hashFile } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { FileEntry } from "../bundle/manifest.ts";
import { policyHashOf } from "./keep-policy.ts";
import { writeUnit } from "./system.ts";
import { type Installed, type InstallRecord, makeCurrent, placeOf, type Version } from "./versions.ts";

/** Makes a version current. A model's name can mean other weights in each version, so the names change with it. */
export async function activate(
  home: Home,
  version: Version,
  { packed, signature, command }: Pick<InstallRecord, "packed" | "signature" | "command">,
  { current }: Installed,
): Promise<void> {
  for (const file of modelNamesOf(version)) {
    await writeAtomically(inStore(home, file), await readFile(placeOf(home, version, file)));
    // Ollama may run as another user.
    for (let folder = dirname(inStore(home, file)); folder !== dirname(home.models); folder = dirname(folder))
      await chmod(folder, 0o755);
  }
  const previous = current?.id === version.id ? current.record?.previous : current?.id;
  const policy = policyHashOf(version.manifest);
  await makeCurrent(home, version, { format: 1, packed, previous, signature, policy, command });
  await writeUnit(home);
  if (current) await dropModelNames(home, current, version);
}

/** Takes a version's models out of the store's list, but for those that `next` has and those that were replaced since. */
export async function dropModelNames(home: Home, version: Version, next?: Version): Promise<void> {
  for (const file of modelNamesOf(version)) {
    const isKept = next?.manifest.files.some(({ path }) => path === file.path);
    if (!isKept && (await ifPresent(hashFile(inStore(home, file)))) === file.hash) await rm(inStore(home, file));
  }
}

const inStore = (home: Home, { path }: FileEntry): string => join(home.models, path.slice("models/".length));

function modelNamesOf({ manifest }: Version): FileEntry[] {
  return manifest.files.filter(({ path }) => path.startsWith("models/manifests/"));
}
