import { measureContext } from "../../../shared/model/context-probe.ts";
import { PROBE_ANSWER, PROBE_MODEL } from "../../../shared/model/probe-model.ts";
import { ollamaEndpoint } from "../../../shared/model/provider.ts";
import { OLLAMA_URL } from "../../../shared/policy/image.ts";
import { startChild } from "../../agent/opencode/child.ts";
import type { StepCode } from "../bench.ts";
import { expect, expectText } from "../expect.ts";

export const context: StepCode = async ({ plan, facts }, signal) => {
  const { url } = await ollamaEndpoint();
  const answer = await fetch(`${OLLAMA_URL}/api/version`, { signal });
  facts.versions.ollama = ((await answer.json()) as { version: string }).version;
  const tokens = await measureContext(url, PROBE_MODEL, plan.context, signal);
  facts.contextTokens = tokens;
  expect(tokens >= plan.context, `A long prompt was cut to ${tokens} tokens, but lab.yaml asks for ${plan.context}.`);
  return `${tokens} tokens of a longer prompt reached the model.`;
};

export const run: StepCode = async (bench, signal) => {
  const child = startChild("opencode", ["run", "Say something."], await bench.aside("design"));
  child.closeInput();
  signal.addEventListener("abort", child.stop);
  const code = await child.exited;
  expect(code === 0, `opencode run ended with ${code ?? "a signal"}: ${child.output().slice(-400)}`);
  expectText(child.output(), PROBE_ANSWER, "The output");
  return "It found Ollama's model, and printed the answer that its weights give.";
};
