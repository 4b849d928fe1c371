import { badInput } from "../../../shared/error.ts";
import type { Endpoint } from "../../../shared/model/provider.ts";
import { isLoopbackUrl } from "../../../shared/policy/remote.ts";

// A CPU can spend far more than OpenCode's five minutes on a long prompt, and on a tool call that is sent whole.
const SILENCE_MS = 2 * 60 * 60_000;

/** The variables that point the launcher at a server other than the lab's Ollama. */
export function endpointEnv(url: string, model: string): Record<string, string> {
  return { AIRLAB_ENDPOINT: url, AIRLAB_MODEL: model };
}

export function endpointFromEnv({
  AIRLAB_ENDPOINT: url,
  AIRLAB_MODEL: model,
  AIRLAB_SEED: seed,
}: NodeJS.ProcessEnv): Endpoint | undefined {
  if (!url) return undefined;
  if (!isLoopbackUrl(url)) {
    throw badInput(`AIRLAB_ENDPOINT is not an address in the lab: ${url}`, "Use http://127.0.0.1:PORT/v1.");
  }
  if (!model) throw badInput("AIRLAB_ENDPOINT is set, but AIRLAB_MODEL is not.", "Set it to the model's name.");
  return { url, models: model.split(","), ...(seed && { seed: Number(seed) }) };
}

export function providerConfig({ url, models, seed }: Endpoint, context: number) {
  // OpenCode compacts when the context, less this room for an answer, is full.
  const limit = { context, output: Math.min(Math.floor(context / 4), 32_000) };
  return {
    name: "airlab",
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: url, timeout: false, headerTimeout: SILENCE_MS, chunkTimeout: SILENCE_MS },
    models: Object.fromEntries(
      models.map((name) => [name, { name, tool_call: true, limit, ...(seed && { options: { seed } }) }]),
    ),
  };
}
