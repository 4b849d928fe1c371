import { type AirlabError, badInput } from "../../../shared/error.ts";
import type { Home } from "../../home.ts";
import { blobsOf, type Manifest } from "../bundle/manifest.ts";
import { sizeOf } from "./place-file.ts";
import { type Installed, placeOf } from "./versions.ts";

/** Where the installed versions keep each content, by its hash. */
export function installedCopies(home: Home, { all }: Installed): Map<string, string[]> {
  const copies = new Map<string, string[]>();
  for (const version of all) {
    for (const file of version.manifest.files) {
      copies.set(file.hash, [...(copies.get(file.hash) ?? []), placeOf(home, version, file)]);
    }
  }
  return copies;
}

/** What an update leaves out, and this machine does not have either. */
export async function missingFromBase(home: Home, manifest: Manifest, installed: Installed): Promise<string[]> {
  const isLeftOut = ({ hash }: { hash: string }) => !manifest.objects[hash]?.parts;
  const loaded = installed.all.filter(({ record }) => record).flatMap((version) => blobsOf(version.manifest.build));
  const missing = blobsOf(manifest.build)
    .filter((blob) => isLeftOut(blob) && !loaded.some(({ chain }) => chain && chain === blob.chain))
    .map(({ title }) => title);
  const copies = installedCopies(home, installed);
  for (const { path, hash } of manifest.files.filter(isLeftOut)) {
    const sizes = await Promise.all((copies.get(hash) ?? []).map(sizeOf));
    if (!sizes.includes(manifest.objects[hash]?.bytes)) missing.push(path);
  }
  return missing;
}

const SHOWN = 20;

export function wrongBase(manifest: Manifest, { current }: Installed, missing: string[]): AirlabError {
  const here = current ? `version ${current.id} is installed` : "nothing is installed";
  const more = missing.length > SHOWN ? [`and ${missing.length - SHOWN} more`] : [];
  const lines = [...missing.slice(0, SHOWN), ...more].map((line) => `  ${line}`);
  const update = current ? `, or one made with --since and a copy of ${current.folder}/manifest.json` : "";
  return badInput(
    `This bundle is an update of version ${manifest.since}, and ${here}. Missing or damaged in its base:\n${lines.join("\n")}`,
    `Install a full bundle${update}.`,
  );
}
