import { setTimeout as sleep } from "node:timers/promises";
import { AirlabError } from "../error.ts";
import { OLLAMA_URL } from "../policy/image.ts";
import { onlyEmbeds } from "./embedding.ts";

/** The lab's one provider. Its models are `lab/NAME`. */
export const PROVIDER = "lab";

const OLLAMA_START_MS = 20_000;

/** An OpenAI-compatible server, and the models that it has. */
export interface Endpoint {
  url: string;
  models: string[];
  seed?: number;
}

/** The models that the lab's Ollama can chat with. It may have been started a moment ago, so this waits for it. */
export async function ollamaEndpoint(waitMs = OLLAMA_START_MS): Promise<Endpoint> {
  const deadline = Date.now() + waitMs;
  for (;;) {
    const response = await fetch(`${OLLAMA_URL}/api/tags`, { signal: AbortSignal.timeout(OLLAMA_START_MS) }).catch(
      () => {},
    );
    if (response?.ok) {
      const { models } = (await response.json()) as { models: { name: string }[] | null };
      const names = (models ?? []).map(({ name }) => name);
      const embeds = await Promise.all(names.map(onlyEmbeds));
      return { url: `${OLLAMA_URL}/v1`, models: names.filter((_, at) => !embeds[at]) };
    }
    if (Date.now() >= deadline) {
      throw new AirlabError("Ollama does not answer in the lab.", "Type `airlab down`, then `airlab up`.");
    }
    await sleep(200);
  }
}
