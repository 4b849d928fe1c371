import { type EmbeddingModel, embed } from "../../shared/model/embedding.ts";
import type { PassageIndex } from "./passage-index.ts";
import type { Updating } from "./update.ts";

const BATCH = 32;
/** A search waits for this many new vectors. More are for `airlab lookup --index`. */
const WHILE_WAITING = 100;

/** Makes the vectors that these passages lack, and adds them to `vectors`, which are those of the index. */
export async function addVectors(
  index: PassageIndex,
  model: EmbeddingModel,
  ids: number[],
  vectors: Map<number, Float32Array>,
  { progress, signal }: Updating,
): Promise<void> {
  const lacking = ids.filter((id) => !vectors.has(id));
  for (let done = 0; done < lacking.length; done += BATCH) {
    const total = lacking.length;
    if (total > WHILE_WAITING) progress({ type: "count", text: `Embedding ${done} of ${total} passages`, done, total });
    const batch = lacking.slice(done, done + BATCH);
    const texts = batch.map((id) => index.passage(id)).map(({ heading, text }) => `${heading}\n${text}`);
    const made = (await embed(model, texts, signal)).map((vector, at): [number, Float32Array] => [
      batch[at] ?? 0,
      vector,
    ]);
    index.putVectors(model.digest, made);
    for (const [id, vector] of made) vectors.set(id, vector);
  }
}

/**
 * The passages nearest in meaning, the nearest first. Until all have vectors, they are taken from those that the words
 * found, so that the answer does not depend on what was asked before.
 */
export async function nearest(
  index: PassageIndex,
  model: EmbeddingModel,
  words: string,
  found: number[],
  updating: Updating,
): Promise<{ ids: number[]; isWhole: boolean }> {
  const all = index.ids();
  const vectors = index.vectors(model.digest);
  const isWhole = all.length - vectors.size <= WHILE_WAITING;
  const candidates = isWhole ? all : found;
  await addVectors(index, model, candidates, vectors, updating);
  const [wanted = new Float32Array()] = await embed(model, [words], updating.signal);
  // Ollama's vectors have length 1.
  const scored = candidates.map((id) => ({
    id,
    score: vectors.get(id)?.reduce((sum, value, at) => sum + value * (wanted[at] ?? 0), 0) ?? 0,
  }));
  return { ids: scored.sort((a, b) => b.score - a.score).map(({ id }) => id), isWhole };
}
