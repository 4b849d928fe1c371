import { rm } from "node:fs/promises";
import { basename } from "node:path";
import { badInput } from "../../../../shared/error.ts";
import { readText } from "../../../../shared/system/files.ts";
import { hashFile } from "../../../../shared/system/hash.ts";
import { nameFrom } from "../../lab-file/model-name.ts";
import { download, type Remote, requireRoom } from "../download.ts";
import { assemble } from "../formats/assemble.ts";
import { CONVERSION_ROOM, convert, requireConvertible } from "../formats/convert.ts";
import { isGguf, isWeightsGguf } from "../formats/gguf.ts";
import { requireRunnable } from "../formats/runnable.ts";
import { chooseFiles, isSafetensors } from "../formats/safetensors.ts";
import { isLaterShard, joinShards, shardsOf } from "../formats/shards.ts";
import { licenceLayers } from "../licence-files.ts";
import { Type, totalBytes } from "../manifest.ts";
import type { ModelSource } from "../source.ts";
import { type Intake, refuseOptions } from "../stage.ts";
import { hasBlob, type Staged } from "../store.ts";
import type { Found } from "./found.ts";
import { listRepository } from "./hub-listing.ts";

const USUAL_VARIANT = "Q4_K_M";

export async function fromHub(intake: Intake, source: ModelSource & { from: "hub" }): Promise<Found> {
  const { repository, variant } = source;
  const { revision, files } = await listRepository(intake.job, repository, source.revision);
  const origin = { from: "hub" as const, source: variant ? `${repository}:${variant}` : repository, revision };
  const title = basename(repository).replace(/[-_.]gguf$/i, "");
  const paths = files.map(({ label }) => label);
  const licences = await licenceLayers(intake, files, (remote) => textOf(intake, remote));
  if (!variant && (intake.quantize || !paths.some(isWeightsGguf))) {
    const blobs = [...(await fromSafetensors(intake, repository, files)), ...licences];
    return { ...origin, name: nameFrom(title, intake.quantize), blobs };
  }
  const chosen = chooseGguf(paths, repository, variant);
  const remotes = shardsOf(chosen, paths).map((path) => files.find(({ label }) => label === path) as Remote);
  refuseOptions({ quantize: intake.quantize }, chosen);
  const blobs = [...(await assemble(intake, await ggufWeights(intake, repository, remotes), chosen)), ...licences];
  return { ...origin, name: nameFrom(title, variantOf(chosen)), blobs };
}

async function ggufWeights(intake: Intake, repository: string, remotes: Remote[]): Promise<Staged> {
  const { job } = intake;
  const [first, second] = remotes as [Remote, Remote?];
  const weights: Staged = { type: Type.weights, hash: first.hash, bytes: first.bytes };
  if (!second && first.hash.startsWith("sha256:") && (await hasBlob(job.home.models, first))) return weights;
  await requireRoom(job, remotes, second ? totalBytes(remotes) : 0);
  await requireRunnable(intake, repository, first);
  if (!second) {
    const file = await download(job, first);
    return { ...weights, file, hash: first.hash.startsWith("git:") ? await hashFile(file) : first.hash };
  }
  const shards = new Map<string, string>();
  for (const remote of remotes) shards.set(remote.label, await download(job, remote));
  const whole = await joinShards(intake, shards);
  for (const file of shards.values()) await rm(file);
  return whole;
}

async function textOf({ job }: Intake, remote: Remote): Promise<string> {
  const file = await download(job, remote);
  return readText(file).finally(() => rm(file));
}

const variantOf = (path: string) =>
  /(?:^|[-_.])((?:UD-)?(?:[IT]?Q\d\w*|B?F(?:P?16|32)|MXFP4\w*))(?:-\d+-of-\d+)?\.gguf$/i.exec(basename(path))?.[1];

/** The file that `variant` names, by its quantization or its path. */
function chooseGguf(paths: string[], repository: string, variant?: string): string {
  const all = paths.filter((path) => isWeightsGguf(path) && !isLaterShard(path));
  if (all.length === 0) {
    throw badInput(`${repository} has no GGUF file.`, `Leave out ":${variant}". To shrink it, add --quantize q4_K_M.`);
  }
  const wanted = (variant ?? USUAL_VARIANT).toLowerCase();
  const matches = all.filter((path) => (isGguf(wanted) ? path : variantOf(path))?.toLowerCase() === wanted);
  const [only, ...others] = !variant && all.length === 1 ? all : matches;
  if (only && others.length === 0) return only;
  const choices = only ? matches : all.map((path) => variantOf(path) ?? path);
  throw badInput(
    `${repository} has ${only ? "several files" : "no file"} for ${variant ?? USUAL_VARIANT}.`,
    `Write ${repository}:CHOICE, with one of: ${choices.slice(0, 40).join(", ")}.`,
  );
}

async function fromSafetensors(intake: Intake, repository: string, files: Remote[]): Promise<Staged[]> {
  const byPath = new Map(files.map((file) => [file.label, file]));
  const local = new Map<string, string>();
  const fetch = async (path: string) => {
    if (!local.has(path)) local.set(path, await download(intake.job, byPath.get(path) as Remote));
    return local.get(path) as string;
  };
  const paths = await chooseFiles([...byPath.keys()], fetch, repository);
  const remotes = files.filter(({ label }) => paths.includes(label));
  await requireRoom(intake.job, remotes, totalBytes(remotes) * CONVERSION_ROOM);
  for (const path of paths.filter((path) => !isSafetensors(path))) await fetch(path);
  await requireConvertible(intake, local, repository);
  for (const path of paths) await fetch(path);
  const blobs = await convert(intake, local, repository);
  for (const file of local.values()) await rm(file, { force: true });
  return blobs;
}
