import { stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { Name } from "./layout.ts";
import { blobsOf, type Manifest, parseManifest } from "./manifest.ts";
import { MAX_TEXT_BYTES } from "./stick.ts";

/** The manifest of an earlier bundle, given as that bundle or as the one file. */
export async function readBase(path: string): Promise<Manifest> {
  const remedy = `Give --since an earlier bundle, or a copy of its ${Name.manifest}.`;
  const info = await ifPresent(stat(path));
  const isList = basename(path).toUpperCase() === Name.sums;
  const file = info?.isDirectory() ? join(path, Name.manifest) : isList ? join(dirname(path), Name.manifest) : path;
  const size = (await ifPresent(stat(file)))?.size;
  if (size === undefined) throw badInput(`${file} does not exist.`, remedy);
  if (size > MAX_TEXT_BYTES) throw badInput(`${file} is not a manifest.`, remedy);
  return parseManifest(await readText(file), file, remedy);
}

/** The objects that a machine with `base` installed does not have. */
export function changedSince(base: Manifest, next: Pick<Manifest, "files" | "build">): Set<string> {
  const files = new Set(base.files.map(({ hash }) => hash));
  const chains = new Set(blobsOf(base.build).map(({ chain }) => chain));
  return new Set([
    ...next.files.filter(({ hash }) => !files.has(hash)).map(({ hash }) => hash),
    // An engine does not give configurations back, and takes a layer anew when one below it has changed.
    ...blobsOf(next.build).flatMap(({ hash, chain }) => (chain && chains.has(chain) ? [] : [hash])),
  ]);
}
