import { join } from "node:path";
import type { Home } from "../../home.ts";
import type { LabConfig } from "../../provision/lab-file/lab-schema.ts";
import type { Lock } from "../../provision/lock/lock-file.ts";
import { modelFiles } from "../../provision/lock/locked-model.ts";
import { estimateMemory } from "../../provision/models/check/assess.ts";
import { readProfile } from "../../provision/models/check/profile.ts";
import { type BundledFile, sourceOf } from "./contents.ts";

/** The locked models' files, and the memory that the largest needs. */
export async function gatherModels(
  home: Home,
  lock: Lock,
  { context, device }: LabConfig,
): Promise<{ files: BundledFile[]; memoryBytes: number }> {
  const remedy = "Run `airlab fetch`, or add the model again.";
  const files: BundledFile[] = [];
  for (const { path, hash } of modelFiles(lock)) {
    files.push({
      ...(await sourceOf(join(home.models, path), { hash, compress: false, remedy })),
      path: `models/${path}`,
    });
  }
  let memoryBytes = 0;
  for (const { name } of lock.models ?? []) {
    // Weights on a GPU take none of the memory that preflight can count.
    const needed = device === "nvidia" ? 0 : estimateMemory(await readProfile(home.models, name), context).total;
    memoryBytes = Math.max(memoryBytes, needed);
  }
  return { files, memoryBytes };
}
