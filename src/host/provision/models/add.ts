import { badInput } from "../../../shared/error.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import type { Job } from "../../job.ts";
import { openSite, type Site } from "../../lab/site.ts";
import { exclusively } from "../../system/mutex.ts";
import { withScratch } from "../../system/scratch.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import { modelName } from "../lab-file/model-name.ts";
import { type LockedModel, lockedModelSchema } from "../lock/locked-model.ts";
import { dropStaleDownloads } from "./download.ts";
import { chosenTemplate, isFormatName } from "./formats/chosen-template.ts";
import { QUANTIZATIONS } from "./formats/convert.ts";
import { formatManifest } from "./manifest.ts";
import { lockedModels, recordModel, requireLock } from "./record.ts";
import { parseSource } from "./source.ts";
import { fromHub } from "./sources/hub.ts";
import { fromLocal } from "./sources/local.ts";
import { fromRegistry } from "./sources/registry.ts";
import { type Intake, refuseOptions } from "./stage.ts";
import { commit } from "./store.ts";

export interface AddOptions {
  name?: string;
  template?: string;
  quantize?: string;
}

/** Brings a model into the store and the lock. After a failure, both are as they were. */
export async function addModel(job: Job, lab: Lab, typed: string, options: AddOptions = {}): Promise<LockedModel> {
  const source = await parseSource(typed);
  const chosenName = options.name === undefined ? undefined : modelName(options.name);
  const { template } = options;
  const quantize = options.quantize && quantization(options.quantize);
  if (template) await chosenTemplate(template);
  await requireLock(lab);
  await lockedModels(lab);
  for (const name of [chosenName, source.from === "registry" ? source.name : undefined]) refuseCloud(name);
  if (source.from === "registry") refuseOptions({ template, quantize }, source.name);

  return withIntake(job, lab, { template, quantize }, async (intake) => {
    const found = await (source.from === "registry"
      ? fromRegistry(intake, source.name)
      : source.from === "hub"
        ? fromHub(intake, source)
        : fromLocal(intake, source.path, chosenName));
    const name = chosenName ?? found.name;
    refuseCloud(name);
    const manifest = formatManifest(found.blobs);
    const model = lockedModelSchema.parse({
      ...found,
      name,
      quantize,
      template: template && (isFormatName(template) ? template.toLowerCase() : "file"),
      manifest: { hash: hashOf(manifest), bytes: Buffer.byteLength(manifest) },
    });
    job.signal.throwIfAborted();
    await commit(job.home.models, name, found.blobs, () => recordModel(lab, name, model));
    return model;
  });
}

/** One airlab process at a time changes the store. */
export function withIntake<T>(
  job: Job,
  lab: Lab,
  options: Pick<Intake, "template" | "quantize" | "restoring">,
  work: (intake: Intake) => Promise<T>,
): Promise<T> {
  let site: Promise<Site> | undefined;
  return exclusively(job, "models", async () => {
    await dropStaleDownloads(job.home);
    return withScratch(job.home, (scratch) =>
      work({ ...options, job, scratch, site: () => (site ??= openSite(job, lab)) }),
    );
  });
}

function quantization(typed: string): string {
  const known = QUANTIZATIONS.find((name) => name.toLowerCase() === typed.toLowerCase());
  if (known) return known;
  throw badInput(`Ollama cannot quantize to ${typed}.`, `Use one of: ${QUANTIZATIONS.join(", ")}.`);
}

/** Ollama takes any name of this form for a model on its makers' servers. */
function refuseCloud(name = ""): void {
  if (/:(.*-)?cloud$/.test(name)) throw badInput(`${name} names a cloud model.`, "Choose a tag that runs locally.");
}
