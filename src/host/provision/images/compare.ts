import { IMAGE_NAMES, type ImageName } from "./names.ts";
import { type IndexedEntry, indexTar } from "./normalize.ts";
import type { BuildRecord } from "./record.ts";

/** A build, and its blobs. `open` gives undefined for one that is not at hand. */
export interface ImageSet {
  build: BuildRecord;
  open(hash: string): AsyncIterable<Buffer> | undefined;
}

export interface FileChange {
  path: string;
  change: "added" | "removed" | "type" | "content" | "link" | "mode";
}

export interface Difference {
  image: ImageName;
  /** Counted from 1, lowest first. Absent when only the image's settings differ. */
  layer?: number;
  /** Absent when the earlier layer is not at hand. */
  files?: FileChange[];
}

/** Where two builds differ. It is empty exactly when all their digests are equal. */
export async function compareBuilds(before: ImageSet, after: ImageSet): Promise<Difference[]> {
  const differences: Difference[] = [];
  for (const image of IMAGE_NAMES) {
    const [old, fresh] = [before.build.images[image], after.build.images[image]];
    if (old.digest === fresh.digest) continue;
    const found: Difference[] = [];
    for (let index = 0; index < Math.max(old.layers.length, fresh.layers.length); index++) {
      const [from, to] = [old.layers[index]?.hash, fresh.layers[index]?.hash];
      if (from === to) continue;
      const [oldFiles, freshFiles] = [await listLayer(before, from), await listLayer(after, to)];
      found.push({ image, layer: index + 1, files: oldFiles && freshFiles && compareFiles(oldFiles, freshFiles) });
    }
    differences.push(...(found.length > 0 ? found : [{ image }]));
  }
  return differences;
}

type Listing = Map<string, IndexedEntry>;

async function listLayer({ open }: ImageSet, hash: string | undefined): Promise<Listing | undefined> {
  if (hash === undefined) return new Map();
  const tar = open(hash);
  return tar && indexTar(tar);
}

function compareFiles(before: Listing, after: Listing): FileChange[] {
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((path) => {
    const change = changeOf(before.get(path), after.get(path));
    return change ? [{ path: `/${path}`, change }] : [];
  });
}

function changeOf(old?: IndexedEntry, fresh?: IndexedEntry): FileChange["change"] | undefined {
  if (!old || !fresh) return old ? "removed" : "added";
  if (old.type !== fresh.type) return "type";
  if (old.hash !== fresh.hash) return "content";
  if (old.linkpath !== fresh.linkpath) return "link";
  return old.mode === fresh.mode ? undefined : "mode";
}

const FILES_SHOWN = 40;

export function describeDifference({ image, layer, files }: Difference): string[] {
  if (layer === undefined) return [`${image}: its settings differ`];
  if (!files) return [`${image}, layer ${layer}: differs, and the earlier layer is not here to name the files`];
  const more = files.length > FILES_SHOWN ? [`  and ${files.length - FILES_SHOWN} more, which --json lists`] : [];
  return [
    `${image}, layer ${layer}:${files.length === 0 ? " the same files, packed in another way" : ""}`,
    ...files.slice(0, FILES_SHOWN).map(({ path, change }) => `  ${change.padEnd(8)}${path}`),
    ...more,
  ];
}
