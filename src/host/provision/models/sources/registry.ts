import { AirlabError, badInput } from "../../../../shared/error.ts";
import { DEFAULT_HOST, splitName } from "../../../../shared/model/store-paths.ts";
import { shortHash } from "../../../../shared/system/hash.ts";
import type { ModelBlob } from "../../lock/locked-model.ts";
import { download, type Remote, requireRoom } from "../download.ts";
import { requireRunnable } from "../formats/runnable.ts";
import { endpoint, get, NETWORK_REMEDY } from "../http.ts";
import { MANIFEST_TYPE, parseManifest, requireWeights, Type } from "../manifest.ts";
import type { Intake } from "../stage.ts";
import { hasBlob, type Staged } from "../store.ts";
import type { Found } from "./found.ts";

const baseOf = (name: string) =>
  `${endpoint("AIRLAB_MODEL_REGISTRY", `https://${DEFAULT_HOST}`)}/v2/${splitName(name).repository}`;

const remoteOf = (name: string, { hash, bytes }: ModelBlob): Remote => ({
  url: `${baseOf(name)}/blobs/${hash}`,
  headers: {},
  label: `${name} (${shortHash(hash)})`,
  hash,
  bytes,
});

export async function fromRegistry(intake: Intake, name: string): Promise<Found> {
  const { job } = intake;
  const response = await get(`${baseOf(name)}/manifests/${splitName(name).tag}`, { accept: MANIFEST_TYPE }, job);
  const text = await response.text();
  if ([401, 404].includes(response.status)) {
    throw badInput(
      `The registry has no public model named ${name}.`,
      "Check the name and the tag, as in qwen3-coder:30b.",
    );
  }
  if (!response.ok) throw new AirlabError(`The registry answered ${response.status} for ${name}.`, NETWORK_REMEDY);
  const blobs = parseManifest(text, name);
  requireWeights(blobs, name);
  return { name, from: "registry", source: name, blobs: await downloadBlobs(intake, name, blobs) };
}

/** By hash, so it gets the same model even when the tag has moved. */
export async function downloadBlobs(intake: Intake, name: string, blobs: ModelBlob[]): Promise<Staged[]> {
  const { job } = intake;
  const lacking = new Map<string, Remote>();
  for (const blob of blobs) {
    if (!(await hasBlob(job.home.models, blob))) lacking.set(blob.hash, remoteOf(name, blob));
  }
  const weights = lacking.get(blobs.find(({ type }) => type === Type.weights)?.hash ?? "");
  if (weights) await requireRunnable(intake, name, weights);
  await requireRoom(job, [...lacking.values()]);
  const files = new Map<string, string>();
  for (const [hash, remote] of lacking) files.set(hash, await download(job, remote));
  return blobs.map((blob) => ({ ...blob, file: files.get(blob.hash) }));
}
