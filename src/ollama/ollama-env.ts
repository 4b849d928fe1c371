import { OLLAMA_URL } from "../shared/policy/image.ts";
import type { Rule } from "../shared/policy/rules.ts";

/** The variables that `ollama serve` starts with. */
export function ollamaEnv(rules: Rule[], context: number): Record<string, string> {
  return {
    OLLAMA_HOST: OLLAMA_URL,
    OLLAMA_MODELS: "/models",
    // The store is read-only.
    OLLAMA_NOPRUNE: "1",
    OLLAMA_CONTEXT_LENGTH: String(context),
    ...Object.fromEntries(rules.flatMap((rule) => Object.entries(rule.env ?? {}))),
  };
}
