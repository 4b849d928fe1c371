import { chmod, mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { ifPresent } from "../../../shared/system/files.ts";
import { hashFile, splitHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Package } from "./client.ts";

export function storePath(home: Home, hash: string): string {
  const { algorithm, hex } = splitHash(hash);
  return join(home.store, algorithm, hex);
}

/** Reads the whole file, since disks and people damage stores too. */
export async function stateInStore(home: Home, hash: string): Promise<"present" | "missing" | "damaged"> {
  const actual = await ifPresent(hashFile(storePath(home, hash), splitHash(hash).algorithm));
  return actual === undefined ? "missing" : actual === hash ? "present" : "damaged";
}

/** Moves a file on the store's disk into the store if it has this hash, and deletes it if not. */
export async function adopt(home: Home, file: string, hash: string): Promise<boolean> {
  if ((await hashFile(file, splitHash(hash).algorithm)) !== hash) {
    await rm(file);
    return false;
  }
  const target = storePath(home, hash);
  await mkdir(dirname(target), { recursive: true });
  await chmod(file, 0o444);
  await rename(file, target);
  return true;
}

/** A package's file in the store, once its hash has been checked. */
export async function checkedPath(home: Home, pkg: Pick<Package, "hash" | "file">): Promise<string> {
  const state = await stateInStore(home, pkg.hash);
  if (state === "present") return storePath(home, pkg.hash);
  throw new AirlabError(`${pkg.file} is ${state} in the store.`, "Run `airlab fetch` on a machine with a network.");
}
