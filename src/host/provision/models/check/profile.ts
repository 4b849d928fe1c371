import { join } from "node:path";
import { AirlabError } from "../../../../shared/error.ts";
import { blobPath } from "../../../../shared/model/store-paths.ts";
import { readText } from "../../../../shared/system/files.ts";
import { type Metadata, numbersOf, readGguf } from "../formats/gguf.ts";
import { requireWeights, Type, totalBytes } from "../manifest.ts";
import { blobsOf, isComplete } from "../store.ts";

/** What a model's files say about it. */
export interface Profile {
  name: string;
  trainedContext?: number;
  weightsBytes: number;
  cacheBytesPerToken: number;
  /** `tools` when its template or parser can carry a tool call. */
  template: "none" | "chat" | "tools";
  sampling: Record<string, number>;
  /** It makes vectors, for `airlab lookup`, and cannot chat. */
  embeds?: boolean;
}

export async function readProfile(store: string, name: string): Promise<Profile> {
  const blobs = await blobsOf(store, name);
  requireWeights(blobs, name);
  if (!(await isComplete(store, blobs)))
    throw new AirlabError(`${name} is damaged in the store.`, "Run `airlab fetch`, or add it again.");
  const fileOf = (wanted: string) =>
    blobs.flatMap(({ type, hash }) => (type === wanted ? join(store, blobPath(hash)) : []))[0];
  const textOf = async (type: string) => {
    const file = fileOf(type);
    return file ? readText(file) : "";
  };
  const { metadata } = await readGguf(fileOf(Type.weights) ?? "", name);
  const { parser, renderer } = JSON.parse((await textOf(Type.config)) || "{}");
  const template = await textOf(Type.template);
  // The gateway describes the tools itself to a model whose own template has no place for them.
  const hasTools = parser || fileOf(Type.ownTemplate) || /\.Tools\b/.test(template);
  const params = Object.entries<unknown>(JSON.parse((await textOf(Type.params)) || "{}"));
  return {
    name,
    trainedContext: numbersOf(metadata, "context_length")[0] || undefined,
    weightsBytes: totalBytes(blobs.filter(({ type }) => type === Type.weights || type === Type.projector)),
    cacheBytesPerToken: cacheBytesPerToken(metadata),
    template: hasTools ? "tools" : renderer || template ? "chat" : "none",
    ...(numbersOf(metadata, "pooling_type").length > 0 && { embeds: true }),
    sampling: Object.fromEntries(
      params.flatMap(([key, value]) => (typeof value === "number" && !key.startsWith("num_") ? [[key, value]] : [])),
    ),
  };
}

/** Layers x KV heads x (key + value length) x 2 bytes. Sliding windows and hybrid layers need less. */
export function cacheBytesPerToken(metadata: Metadata): number {
  const first = (key: string) => numbersOf(metadata, key)[0];
  const heads = Math.max(1, ...numbersOf(metadata, "attention.head_count"));
  const perLayer = numbersOf(metadata, "attention.head_count_kv");
  const kvHeads =
    perLayer.length > 1 ? perLayer.reduce((a, b) => a + b) : (perLayer[0] ?? heads) * (first("block_count") ?? 0);
  const width = (first("embedding_length") ?? 0) / heads;
  return kvHeads * ((first("attention.key_length") ?? width) + (first("attention.value_length") ?? width)) * 2;
}
