import { setTimeout as sleep } from "node:timers/promises";
import { ollamaEndpoint, PROVIDER } from "../../../shared/model/provider.ts";
import type { StepCode } from "../bench.ts";
import { bash, expect, expectText } from "../expect.ts";

export const firstStart: StepCode = async (bench, signal) => {
  const client = (await bench.server(signal)).client(await bench.folder());
  const options = { signal, throwOnError: true } as const;
  const { version } = (await client.global.health(options)).data;
  bench.facts.versions.opencode = version;
  const { providers } = (await client.config.providers({}, options)).data;
  const offered = providers.map(({ id }) => id).join(", ");
  expect(offered === PROVIDER, `It offers these providers: ${offered}.`);
  const limit = Object.values(providers[0]?.models ?? {})[0]?.limit.context;
  expect(limit === bench.plan.context, `Its context limit is ${limit}, but lab.yaml asks for ${bench.plan.context}.`);
  return `OpenCode ${version} has one provider, with a limit of ${limit} tokens.`;
};

export const compaction: StepCode = async (bench, signal) => {
  const { messages } = await bench.play([{ ...bash("true"), promptTokens: bench.plan.context }], signal);
  const summary = messages.find(({ info }) => info.role === "assistant" && info.summary);
  expect(
    summary?.parts.some((part) => part.type === "text"),
    "The model reported a full context, but no summary was made.",
  );
  return "The model reported a full context, and OpenCode had it write a summary.";
};

export const webPage: StepCode = async (bench, signal) => {
  const { url } = await bench.server(signal);
  const page = await (await fetch(url, { signal })).text();
  expectText(page, "<title>OpenCode", "The page");
  const links = [...page.matchAll(/<(?:script|link)\b[^>]*\b(?:src|href)="([^"]+)"/g)].map(
    ([, link = ""]) => new URL(link, url),
  );
  expect(
    links.some(({ pathname }) => pathname.endsWith(".js")),
    "The page has no script.",
  );
  for (const link of links) {
    expect(link.origin === url, `The page would have a browser load ${link}.`);
    const response = await fetch(link, { signal });
    expect(response.ok && (await response.arrayBuffer()).byteLength > 0, `${link.pathname} gave ${response.status}.`);
  }
  return `The page and its ${links.length} files came from the server itself.`;
};

export const soak: StepCode = async (bench, signal) => {
  await bench.server(signal);
  await sleep(bench.plan.soakMs, undefined, { signal });
  expect(
    bench.running.every((program) => program.running()),
    "OpenCode ended during the wait.",
  );
  await ollamaEndpoint(0);
  expectText((await bench.play([{ text: "Awake." }], signal)).text, "Awake.", "The answer");
  return `Both still answered after ${bench.plan.soakMs / 1000} s.`;
};
