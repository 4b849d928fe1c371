import { AirlabError } from "../../../shared/error.ts";
import { hashFile } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { exclusively } from "../../system/mutex.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import { totalBytes } from "./manifest.ts";
import { lockedModels, recordModel } from "./record.ts";
import { blobsOf, discard, isComplete, manifestsIn } from "./store.ts";

export interface ListedModel {
  name: string;
  /** `unlocked`: in the store, which every lab of a home serves, but not in this lab's lock. */
  state: "locked" | "unlocked" | "changed" | "damaged" | "missing";
  digest: string;
  bytes: number;
  source: string | null;
}

/** The store against the lock. It compares manifests and sizes, and reads no weights. */
export async function listModels(home: Home, lab: Lab): Promise<ListedModel[]> {
  const locked = new Map((await lockedModels(lab)).map((model) => [model.name, model]));
  const stored = await manifestsIn(home.models);
  const listed: ListedModel[] = [];
  for (const name of [...new Set([...locked.keys(), ...stored.keys()])].sort()) {
    const [model, file] = [locked.get(name), stored.get(name)];
    const digest = file ? await hashFile(file) : (model?.manifest.hash ?? "");
    const blobs = file ? await blobsOf(home.models, name).catch(() => undefined) : model?.blobs;
    const isWhole = blobs && (await isComplete(home.models, blobs));
    const agreement = !model ? "unlocked" : model.manifest.hash === digest ? "locked" : "changed";
    const state = !file ? "missing" : isWhole ? agreement : "damaged";
    listed.push({ name, state, digest, bytes: totalBytes(blobs ?? []), source: model?.source ?? null });
  }
  return listed;
}

/** The names of the store's models, when every locked one is there as locked. */
export async function requireModels(home: Home, lab: Lab): Promise<string[]> {
  const models = await listModels(home, lab);
  const faults = models.flatMap(({ name, state }) => (state.endsWith("locked") ? [] : `${name} is ${state}`));
  if (faults.length === 0) return models.map(({ name }) => name);
  throw new AirlabError(`${faults.join("; ")}.`, "Run `airlab fetch` with a network, or install the bundle again.");
}

/** Takes a model out of the lock and the store. Returns the bytes freed. */
export function removeModel(job: Job, lab: Lab, name: string): Promise<number> {
  return exclusively(job, "models", async () => {
    const isLocked = (await lockedModels(lab)).some((model) => model.name === name);
    if (isLocked) await recordModel(lab, name);
    // For the error that suggests a name.
    else if (!(await manifestsIn(job.home.models)).has(name)) await blobsOf(job.home.models, name);
    return discard(job.home.models, name);
  });
}
