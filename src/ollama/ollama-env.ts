import { OLLAMA_URL } from "../shared/policy/image.ts";
import type { Rule } from "../shared/policy/rules.ts";

export const STORE = "/models";

/** The variables that `ollama serve` starts with. */
export function ollamaEnv(rules: Rule[], context: number): Record<string, string> {
  return {
    OLLAMA_HOST: OLLAMA_URL,
    OLLAMA_MODELS: STORE,
    // The store is read-only.
    OLLAMA_NOPRUNE: "1",
    // The model and its cache of the prompt stay until the lab stops, or another model needs the memory.
    OLLAMA_KEEP_ALIVE: "-1",
    OLLAMA_CONTEXT_LENGTH: String(context),
    ...Object.fromEntries(rules.flatMap((rule) => Object.entries(rule.env ?? {}))),
  };
}
