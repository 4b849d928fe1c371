import { chmod, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ifPresent, writeAtomically } from "../../../shared/system/files.ts";
import { hashFile } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { FileEntry } from "../bundle/manifest.ts";
import { policyHashOf } from "./keep-policy.ts";
import { type Installed, type InstallRecord, makeCurrent, placeOf, type Version } from "./versions.ts";

/** Makes a version current. A model's name can mean other weights in each version, so the names change with it. */
export async function activate(
  home: Home,
  version: Version,
  { packed, signature }: Pick<InstallRecord, "packed" | "signature">,
  { current }: Installed,
): Promise<void> {
  const inStore = ({ path }: FileEntry) => join(home.models, path.slice("models/".length));
  for (const file of modelNamesOf(version)) {
    await writeAtomically(inStore(file), await readFile(placeOf(home, version, file)));
    // Ollama may run as another user.
    for (let folder = dirname(inStore(file)); folder !== home.root; folder = dirname(folder))
      await chmod(folder, 0o755);
  }
  const previous = current?.id === version.id ? current.record?.previous : current?.id;
  await makeCurrent(home, version, { format: 1, packed, previous, signature, policy: policyHashOf(version.manifest) });

  for (const file of current ? modelNamesOf(current) : []) {
    const isKept = version.manifest.files.some(({ path }) => path === file.path);
    if (!isKept && (await ifPresent(hashFile(inStore(file)))) === file.hash) await rm(inStore(file));
  }
}

function modelNamesOf({ manifest }: Version): FileEntry[] {
  return manifest.files.filter(({ path }) => path.startsWith("models/manifests/"));
}
