import { setTimeout as sleep } from "node:timers/promises";
import { AirlabError, badInput } from "../error.ts";
import { OLLAMA_URL } from "../policy/image.ts";

/** The lab's one provider. Its models are `lab/NAME`. */
export const PROVIDER = "lab";

// A CPU can spend far more than OpenCode's five minutes on a long prompt, and on a tool call that is sent whole.
const SILENCE_MS = 2 * 60 * 60_000;
const OLLAMA_START_MS = 20_000;

/** An OpenAI-compatible server, and the models that it has. */
export interface Endpoint {
  url: string;
  models: string[];
}

/** The variables that point the launcher at a server other than the lab's Ollama. */
export function endpointEnv(url: string, model: string): Record<string, string> {
  return { AIRLAB_ENDPOINT: url, AIRLAB_MODEL: model };
}

export function endpointFromEnv({
  AIRLAB_ENDPOINT: url,
  AIRLAB_MODEL: model,
}: NodeJS.ProcessEnv): Endpoint | undefined {
  if (!url) return undefined;
  if (!isLoopbackUrl(url)) {
    throw badInput(`AIRLAB_ENDPOINT is not an address in the lab: ${url}`, "Use http://127.0.0.1:PORT/v1.");
  }
  if (!model) throw badInput("AIRLAB_ENDPOINT is set, but AIRLAB_MODEL is not.", "Set it to the model's name.");
  return { url, models: model.split(",") };
}

export function isLoopbackUrl(url: unknown): boolean {
  if (typeof url !== "string" || !URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  return /^https?:$/.test(protocol) && ["127.0.0.1", "localhost", "[::1]"].includes(hostname);
}

/** What the lab's Ollama serves. It may have been started a moment ago, so this waits for it. */
export async function ollamaEndpoint(waitMs = OLLAMA_START_MS): Promise<Endpoint> {
  const deadline = Date.now() + waitMs;
  for (;;) {
    const response = await fetch(`${OLLAMA_URL}/api/tags`, { signal: AbortSignal.timeout(OLLAMA_START_MS) }).catch(
      () => {},
    );
    if (response?.ok) {
      const { models } = (await response.json()) as { models: { name: string }[] | null };
      return { url: `${OLLAMA_URL}/v1`, models: (models ?? []).map(({ name }) => name) };
    }
    if (Date.now() >= deadline) {
      throw new AirlabError("Ollama does not answer in the lab.", "Type `airlab down`, then `airlab up`.");
    }
    await sleep(200);
  }
}

export function providerConfig({ url, models }: Endpoint, context: number) {
  // OpenCode compacts when the context, less this room for an answer, is full.
  const limit = { context, output: Math.min(Math.floor(context / 4), 32_000) };
  return {
    name: "airlab",
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: url, timeout: false, headerTimeout: SILENCE_MS, chunkTimeout: SILENCE_MS },
    models: Object.fromEntries(models.map((name) => [name, { name, tool_call: true, limit }])),
  };
}
