import { join } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { manifestPath } from "../../../shared/model/store-paths.ts";
import { ifPresent } from "../../../shared/system/files.ts";
import { hashFile, hashOf } from "../../../shared/system/hash.ts";
import type { Job } from "../../job.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import type { LockedModel } from "../lock/locked-model.ts";
import { withIntake } from "./add.ts";
import { formatManifest, Type } from "./manifest.ts";
import { lockedModels } from "./record.ts";
import { hubSource } from "./source.ts";
import { fromHub } from "./sources/hub.ts";
import { downloadBlobs } from "./sources/registry.ts";
import type { Intake } from "./stage.ts";
import { commit, hasBlob, type Staged } from "./store.ts";

export interface Restored {
  total: number;
  fetched: string[];
  /** Those that could not be had, each with the reason and a remedy. */
  missing: { name: string; message: string; remedy: string }[];
}

/** Gets each locked model that the store lacks or has damaged, exactly as locked. With none, it uses no network. */
export async function restoreModels(job: Job, lab: Lab): Promise<Restored> {
  const models = await lockedModels(lab);
  const result: Restored = { total: models.length, fetched: [], missing: [] };
  for (const model of models) {
    const { name, template, quantize } = model;
    try {
      await withIntake(job, lab, { template, quantize, restoring: model }, async (intake) => {
        const hasBlobs = await hasAll(job, model);
        const manifest = await ifPresent(hashFile(join(job.home.models, manifestPath(name))));
        if (hasBlobs && manifest === model.manifest.hash) return;
        await commit(job.home.models, name, hasBlobs ? model.blobs : await obtain(intake, model));
        result.fetched.push(name);
      });
    } catch (error) {
      if (!(error instanceof AirlabError)) throw error;
      result.missing.push({ name, message: error.message, remedy: error.remedy });
    }
  }
  return result;
}

async function hasAll({ home, progress, signal }: Job, { name, blobs }: LockedModel): Promise<boolean> {
  progress({ type: "step", text: `Checking the model ${name}` });
  for (const blob of blobs) {
    signal.throwIfAborted();
    if (!(await hasBlob(home.models, blob))) return false;
  }
  return true;
}

async function obtain(intake: Intake, model: LockedModel): Promise<Staged[]> {
  const { name, from, source, revision, template } = model;
  const again = `Install a bundle that has it, or run \`airlab model add ${from === "hub" ? source : "PATH"} --name ${name}\`.`;
  if (from === "registry") return downloadBlobs(intake, source, model.blobs);
  if (from === "local" || template === "file")
    throw new AirlabError(`It was made from ${from === "local" ? source : "a template"} on another disk.`, again);
  const found = await fromHub(intake, { ...hubSource(source), revision });
  // An earlier airlab locked such a model without its licence.
  const blobs = found.blobs.filter(
    ({ type, hash }) => type !== Type.licence || model.blobs.some((b) => b.hash === hash),
  );
  if (hashOf(formatManifest(blobs)) === model.manifest.hash) return blobs;
  throw new AirlabError(`${source} no longer gives the locked model, as happens with another Ollama or airlab.`, again);
}

export function describeMissing({ missing }: Restored): string[] {
  return missing.map(({ name, message, remedy }) => `The locked model ${name} is missing. ${message} ${remedy}`);
}
