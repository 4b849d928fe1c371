import * as z from "zod";
import { OLLAMA_URL } from "../policy/image.ts";

export interface EmbeddingModel {
  name: string;
  /** Vectors of two models cannot be compared. */
  digest: string;
}

const ASKED_WITHIN_MS = 20_000;
const tagsSchema = z.object({
  models: z.array(z.object({ name: z.string(), digest: z.string().default("") })).nullable(),
});

const ask = async (route: string, body?: object, signal = AbortSignal.timeout(ASKED_WITHIN_MS)): Promise<unknown> => {
  const response = await fetch(OLLAMA_URL + route, {
    signal,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  if (!response.ok)
    throw new Error(`The model server answered ${response.status}: ${(await response.text()).slice(0, 200)}`);
  return response.json();
};

/** Whether a model makes vectors, and cannot chat. One that the server says nothing of can chat. */
export async function onlyEmbeds(model: string): Promise<boolean> {
  const shown = (await ask("/api/show", { model }).catch(() => ({}))) as { capabilities?: string[] };
  return !!shown.capabilities?.includes("embedding") && !shown.capabilities.includes("completion");
}

/** The first by name, if the lab has any. */
export async function embeddingModel(): Promise<EmbeddingModel | undefined> {
  const models = tagsSchema.safeParse(await ask("/api/tags").catch(() => {})).data?.models ?? [];
  for (const { name, digest } of models.sort((a, b) => (a.name < b.name ? -1 : 1)))
    if (await onlyEmbeds(name)) return { name, digest: digest || name };
  return undefined;
}

export async function embed({ name }: EmbeddingModel, input: string[], signal?: AbortSignal): Promise<Float32Array[]> {
  const reply = await ask("/v1/embeddings", { model: name, input }, signal ?? new AbortController().signal);
  const { data } = z
    .object({ data: z.array(z.object({ embedding: z.array(z.number()) })).length(input.length) })
    .parse(reply);
  return data.map(({ embedding }) => Float32Array.from(embedding));
}
