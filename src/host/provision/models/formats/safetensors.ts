import * as z from "zod";
import { badInput } from "../../../../shared/error.ts";
import { readText } from "../../../../shared/system/files.ts";
import { LFS_POINTER, lfsPointer, readStart } from "./gguf.ts";

const INDEX = "model.safetensors.index.json";
/** An embedding model says here how its tokens become one vector. */
export const POOLING = "1_Pooling/config.json";
/** What the converter reads beside the weights, and the chat template. */
const SETTINGS = [
  ...["config.json", "generation_config.json", "preprocessor_config.json", "processor_config.json"],
  ...["tokenizer.json", "tokenizer.model", "tokenizer_config.json", "added_tokens.json", "special_tokens_map.json"],
  ...["chat_template.jinja", "chat_template.json", "modules.json", POOLING],
];
const MAX_HEADER_BYTES = 100_000_000;

export const isSafetensors = (path: string): boolean => path.endsWith(".safetensors");

/** The files that make up the model among `names`. `fetch` gives the local path of one. */
export async function chooseFiles(
  names: string[],
  fetch: (name: string) => Promise<string>,
  where: string,
): Promise<string[]> {
  const present = new Set(names);
  const all = names.filter((name) => isSafetensors(name) && !name.includes("/"));
  if (all.length === 0 && !present.has(INDEX)) {
    throw badInput(`${where} has no GGUF or safetensors weights.`, "Choose a model in one of those formats.");
  }
  const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });
  const shards = present.has(INDEX)
    ? [...new Set(Object.values((await readJson(await fetch(INDEX), INDEX, indexSchema)).weight_map))]
    : present.has("model.safetensors")
      ? ["model.safetensors"]
      : [...new Set(all.flatMap(siblingsOf))];
  const missing = shards.filter((shard) => !all.includes(shard));
  const again = "Download the whole model again.";
  if (missing.length > 0) throw badInput(`${where} is missing the shard ${missing.slice(0, 5).join(", ")}.`, again);
  if (!present.has("config.json")) throw badInput(`${where} has no config.json.`, again);
  if (!present.has("tokenizer.json") && !present.has("tokenizer.model"))
    throw badInput(`${where} has no tokenizer.json or tokenizer.model.`, again);
  return [...SETTINGS.filter((name) => present.has(name)), ...shards.sort()];
}

/** Every shard that a name such as model-00002-of-00003.safetensors implies. */
function siblingsOf(name: string): string[] {
  const [, stem, number = "", total] = /^(.*)-(\d{1,6})-of-(0*\d{1,3})\.safetensors$/.exec(name) ?? [];
  if (!total) return [name];
  const nth = (n: number) => `${stem}-${String(n).padStart(number.length, "0")}-of-${total}.safetensors`;
  return [name, ...Array.from({ length: Number(total) }, (_, index) => nth(index + 1))];
}

/** Returns the size of a file that has all the tensors which it lists. */
export async function checkSafetensors(file: string, label: string): Promise<number> {
  const { start, size } = await readStart(file, 32);
  if (start.toString().startsWith(LFS_POINTER)) throw lfsPointer(label);
  const damaged = badInput(`${label} is truncated or damaged.`, "Download or copy it again.");
  const headerEnd = size < 8 ? Number.POSITIVE_INFINITY : 8 + Number(start.readBigUInt64LE());
  if (headerEnd > Math.min(size, MAX_HEADER_BYTES)) throw damaged;
  const header = (await readStart(file, headerEnd)).start.subarray(8).toString();
  try {
    const tensors = Object.values<{ data_offsets?: number[] } | null>(JSON.parse(header));
    if (tensors.every((tensor) => headerEnd + (tensor?.data_offsets?.[1] ?? 0) <= size)) return size;
  } catch {}
  throw damaged;
}

export async function readJson<T>(file: string, label: string, schema: z.ZodType<T>): Promise<T> {
  const text = await readText(file);
  if (text.startsWith(LFS_POINTER)) throw lfsPointer(label);
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw badInput(`${label} is damaged.`, "Download or copy it again.");
  }
}
