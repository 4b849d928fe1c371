import { relative } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import type { Home } from "../../home.ts";
import { type Lock, packagesOf, setsOf } from "../../provision/lock/lock-file.ts";
import { stateInStore, storePath } from "../../provision/packages/store.ts";
import { type BundledFile, sourceOf } from "./contents.ts";

/** All that a build takes from the store. */
export function storedHashes(lock: Lock): Set<string> {
  const packages = setsOf(lock).flatMap((set) => packagesOf(lock, set));
  return new Set([...packages, ...Object.values(lock.supplies ?? {})].map(({ hash }) => hash));
}

export async function storeFiles(home: Home, lock: Lock): Promise<BundledFile[]> {
  const remedy = "Run `airlab fetch`.";
  const files: BundledFile[] = [];
  for (const locked of storedHashes(lock)) {
    const file = storePath(home, locked);
    // Packing checks a SHA-256 as it reads. npm's SHA-512 must be checked here.
    const hash = locked.startsWith("sha256:") ? locked : undefined;
    const state = hash ? "present" : await stateInStore(home, locked);
    if (state !== "present") throw new AirlabError(`${file} is ${state}.`, remedy);
    files.push({
      ...(await sourceOf(file, { hash, compress: false, remedy })),
      path: `store/${relative(home.store, file)}`,
    });
  }
  return files;
}
