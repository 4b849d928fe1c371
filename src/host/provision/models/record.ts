import { badInput } from "../../../shared/error.ts";
import { writeAtomically } from "../../../shared/system/files.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import { readHomeLock } from "../lock/home-models.ts";
import { type Lock, readApprovedLock, writeLock } from "../lock/lock-file.ts";
import type { LockedModel } from "../lock/locked-model.ts";

/** The models that a lab has locked. They do not depend on lab.yaml, so the lock may be stale. */
export async function lockedModels(lab: Lab): Promise<LockedModel[]> {
  return lab.modelsFile ? readHomeLock(lab.modelsFile) : ((await readApprovedLock(lab))?.models ?? []);
}

export async function requireLock(lab: Lab): Promise<Lock> {
  const lock = await readApprovedLock(lab);
  if (lock) return lock;
  throw badInput(`${lab.file} has no lock yet.`, "Run `airlab lock` or `airlab setup` first.");
}

/** Locks `model` under `name`, or, without it, takes that name out. */
export async function recordModel(lab: Lab, name: string, model?: LockedModel): Promise<void> {
  const others = (await lockedModels(lab)).filter((other) => other.name !== name);
  const models = [...others, ...(model ? [model] : [])].sort((a, b) => (a.name < b.name ? -1 : 1));
  if (lab.modelsFile) return writeAtomically(lab.modelsFile, `${JSON.stringify({ format: 1, models }, null, 2)}\n`);
  const old = await requireLock(lab);
  await writeLock(lab, old, { ...old, models: models.length > 0 ? models : undefined });
}
