import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { badInput } from "../../../../shared/error.ts";
import { blobPath } from "../../../../shared/model/store-paths.ts";
import { exists, ifPresent, readText } from "../../../../shared/system/files.ts";
import { requireSpace } from "../../../system/space.ts";
import { NAME_PATTERN, nameFrom } from "../../lab-file/model-name.ts";
import { assemble } from "../formats/assemble.ts";
import { CONVERSION_ROOM, convert } from "../formats/convert.ts";
import { isWeightsGguf, readGguf } from "../formats/gguf.ts";
import { checkSafetensors, chooseFiles, isSafetensors, POOLING } from "../formats/safetensors.ts";
import { joinShards, shardsOf, wholeName } from "../formats/shards.ts";
import { licenceLayers } from "../licence-files.ts";
import { parseManifest, requireWeights, Type } from "../manifest.ts";
import { type Intake, refuseOptions, stageFile } from "../stage.ts";
import { hasBlob, manifestsIn, type Staged } from "../store.ts";
import type { Found } from "./found.ts";

/** A GGUF file, a folder of safetensors, or the model called `name` in an Ollama store. */
export async function fromLocal(intake: Intake, path: string, name?: string): Promise<Found> {
  const info = await stat(path);
  if (isSafetensors(path) && info.isFile()) return fromLocal(intake, dirname(path));
  if (info.isFile()) return fromGguf(intake, path);
  if (!info.isDirectory()) throw badInput(`${path} is not a file or a folder.`, "Save the model to a file first.");
  for (const store of [path, join(path, "models")]) {
    if (await exists(join(store, "manifests"))) return fromStore(intake, store, name);
  }
  const names = (await readdir(path)).filter((file) => !file.startsWith(".")).sort();
  const ggufs = names.filter(isWeightsGguf);
  // The shards of one model count once.
  const wholes = ggufs.map(wholeName);
  const [gguf, ...more] = ggufs.filter((name, at) => wholes.indexOf(wholeName(name)) === at);
  if (!gguf || names.some(isSafetensors)) return fromSafetensors(intake, path, names);
  if (more.length === 0) return fromGguf(intake, join(path, gguf));
  throw badInput(`${path} has several GGUF files.`, `Name one of them: ${[gguf, ...more].join(", ")}.`);
}

async function fromGguf(intake: Intake, file: string): Promise<Found> {
  const source = basename(file);
  refuseOptions({ quantize: intake.quantize }, source);
  const folder = dirname(file);
  const shards = shardsOf(source, await readdir(folder).catch(() => []));
  // Before the copy, which may take minutes.
  await readGguf(file, file);
  const weights = await (shards.length > 1
    ? joinShards(intake, new Map(shards.map((shard) => [shard, join(folder, shard)])))
    : stageFile(intake, file, Type.weights));
  const blobs = await assemble(intake, weights, file);
  return {
    name: nameFrom((shards.length > 1 ? wholeName(source) : source).replace(/\.gguf$/i, "")),
    from: "local",
    source,
    blobs,
  };
}

async function fromSafetensors(intake: Intake, folder: string, names: string[]): Promise<Found> {
  const deeper = (await exists(join(folder, POOLING))) ? [POOLING] : [];
  const chosen = await chooseFiles([...names, ...deeper], async (name) => join(folder, name), folder);
  let bytes = 0;
  for (const name of chosen.filter(isSafetensors)) bytes += await checkSafetensors(join(folder, name), name);
  await requireSpace(intake.scratch, bytes * (1 + CONVERSION_ROOM), `converting ${folder}`);
  const copies = new Map<string, string>();
  for (const name of chosen) copies.set(name, (await stageFile(intake, join(folder, name), "")).file);
  // In the hub's cache, a model's folder is named for its commit.
  const source = /models--[^/]+--([^/]+)\/snapshots\/\w+$/.exec(folder)?.[1] ?? basename(folder);
  return {
    name: nameFrom(source, intake.quantize),
    from: "local",
    source,
    blobs: [...(await convert(intake, copies, folder)), ...(await licencesIn(intake, folder, names))],
  };
}

/** Only for safetensors, whose folder is the model. What lies beside a GGUF file may be about anything. */
async function licencesIn(intake: Intake, folder: string, names: string[]): Promise<Staged[]> {
  const files: { label: string; bytes: number }[] = [];
  for (const label of names) {
    const info = await ifPresent(stat(join(folder, label)));
    if (info?.isFile()) files.push({ label, bytes: info.size });
  }
  return licenceLayers(intake, files, ({ label }) => readText(join(folder, label)));
}

async function fromStore(intake: Intake, store: string, wanted?: string): Promise<Found> {
  refuseOptions(intake, store);
  const manifests = await manifestsIn(store);
  const names = [...manifests.keys()];
  // A name with a host is listed by its last part, which is all that the lab's names hold.
  const shortOf = (name: string) => (NAME_PATTERN.test(name) ? name : nameFrom(...nameAndTag(name)));
  const source =
    names.length === 1 ? names[0] : (names.find((n) => n === wanted) ?? names.find((n) => shortOf(n) === wanted));
  if (!source) {
    throw badInput(
      `${store} has ${wanted ? `no model named ${wanted}` : `${names.length} models`}.`,
      names.length > 0 ? `Add --name and one of: ${names.map(shortOf).join(", ")}.` : "Pull one with Ollama first.",
    );
  }
  const listed = parseManifest(await readText(manifests.get(source) as string), source);
  requireWeights(listed, source);
  const blobs: Staged[] = [];
  for (const blob of listed) {
    const file = join(store, blobPath(blob.hash));
    const isOurs = await hasBlob(intake.job.home.models, blob);
    const copy = isOurs ? blob : (await exists(file)) ? await stageFile(intake, file, blob.type) : undefined;
    if (copy?.hash !== blob.hash)
      throw badInput(`${file} is ${copy ? "damaged" : "missing"}.`, `Pull ${source} again with that Ollama.`);
    blobs.push(copy);
  }
  return { name: shortOf(source), from: "local", source: shortOf(source), blobs };
}

const nameAndTag = (name: string) => basename(name).split(":") as [string, string];
