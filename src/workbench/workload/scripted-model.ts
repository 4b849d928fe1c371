import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { endpointEnv } from "../agent/opencode/endpoint.ts";

export interface ScriptedRequest {
  messages: { role: string; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
}

export interface ScriptedCall {
  tool: string;
  input: Record<string, unknown>;
}

/** One answer of the model. `promptTokens` is the size that it reports for the request. */
export interface ScriptedReply {
  text?: string;
  calls?: ScriptedCall[];
  promptTokens?: number;
}

/** A stand-in for a model, on loopback, that speaks the OpenAI chat protocol. */
export interface ScriptedModel {
  /** The variables that make the launcher use it. */
  env: Record<string, string>;
  /** Every request so far. */
  requests: ScriptedRequest[];
  /** Gives these replies in turn to a prompt that contains `prompt`. All else is answered "Done." */
  script(prompt: string, replies: ScriptedReply[]): void;
  close(): void;
}

export function textOf({ content }: ScriptedRequest["messages"][number]): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");
}

export async function startScriptedModel(): Promise<ScriptedModel> {
  const scripts = new Map<string, ScriptedReply[]>();
  const requests: ScriptedRequest[] = [];

  const replyTo = ({ messages, tools }: ScriptedRequest): ScriptedReply => {
    const at = messages.findLastIndex(({ role }) => role === "user");
    // Requests for a title or a summary quote the prompt, but offer no tools.
    const prompt = tools?.length && messages[at] ? textOf(messages[at]) : "";
    const replies = [...scripts].findLast(([key]) => prompt.includes(key))?.[1];
    return replies?.[messages.slice(at).filter(({ role }) => role === "assistant").length] ?? { text: "Done." };
  };

  const server = createServer(async (request, response) => {
    const body = (await json(request).catch(() => undefined)) as ScriptedRequest | undefined;
    if (!Array.isArray(body?.messages)) return void response.writeHead(400).end();
    requests.push(body);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(asEvents(replyTo(body)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    env: endpointEnv(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, "scripted"),
    requests,
    script: (prompt, replies) => void scripts.set(prompt, replies),
    close: () => server.close().closeAllConnections(),
  };
}

export function asEvents({ text, calls, promptTokens = 10 }: ScriptedReply): string {
  const tool_calls = calls?.map(({ tool, input }, index) => ({
    index,
    id: `call_${randomUUID()}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  const chunks = [
    { choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls } }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: calls ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: promptTokens, completion_tokens: 1, total_tokens: promptTokens + 1 },
    },
  ];
  return [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
}
