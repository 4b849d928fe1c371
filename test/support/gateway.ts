import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { gatewayServer } from "../../src/ollama/gateway/gateway.ts";
import { folderWith } from "./folders.ts";

export const DONE = { message: { content: "" }, done: true, done_reason: "stop", prompt_eval_count: 7, eval_count: 2 };
export const lines = (...chunks) => chunks.map((chunk) => `${JSON.stringify(chunk)}\n`).join("");
export const user = (content) => ({ role: "user", content });

const tool = (name, types, description = `The ${name} tool.`) => {
  const properties = Object.fromEntries(Object.entries(types).map(([key, type]) => [key, { type }]));
  return { type: "function", function: { name, description, parameters: { type: "object", properties } } };
};

/** As OpenCode offers them. */
export const TOOLS = [
  tool("bash", { command: "string", timeout: "integer", description: "string" }),
  tool("read", { filePath: "string", offset: "integer", limit: "integer" }),
  tool("edit", { filePath: "string", oldString: "string", newString: "string", replaceAll: "boolean" }),
  tool("write", { filePath: "string", content: "string" }),
  tool("task", { prompt: "string", description: "string" }),
  tool("todowrite", { todos: "array" }),
  tool("sim_run_lint", { task: "string" }),
];

/** A gateway in front of a stand-in for a model server, which `answer` plays. The lab's tests have the real ones. */
export async function gateway(answer, options) {
  const received = [];
  const socketPath = join(folderWith(), "s");
  const upstream = createServer(async (request, response) => {
    if (request.url === "/api/ps") return response.end('{"models":[{"name":"m:latest","context_length":4096}]}');
    received.push(await json(request));
    answer(response, received.at(-1), received.length);
  });
  const server = gatewayServer({ socketPath }, 32768, options);
  await Promise.all([once(upstream.listen(socketPath), "listening"), once(server.listen(0, "127.0.0.1"), "listening")]);
  onTestFinished(() => [upstream, server].forEach((each) => void each.close().closeAllConnections()));
  const url = `http://127.0.0.1:${server.address().port}`;
  const chat = (body, more) =>
    fetch(`${url}/v1/chat/completions`, {
      method: "POST",
      body: JSON.stringify({ model: "m", messages: [user("Hi")], ...body }),
      ...more,
    });
  const activity = async () => (await fetch(`${url}/airlab/activity`)).json();
  return { url, received, chat, activity, repairs: async () => (await activity()).repairs.map(({ kind }) => kind) };
}

export const eventsOf = async (response) =>
  (await response.text())
    .split("\n\n")
    .filter(Boolean)
    .map((event) => event.slice(6));

/** A reply as a client puts it together, streamed or not. */
export async function replyOf(response) {
  const isStream = response.headers.get("content-type") === "text/event-stream";
  const data = isStream ? (await eventsOf(response)).filter((event) => event !== "[DONE]") : [await response.text()];
  const parts = data.map((text) => JSON.parse(text));
  const messages = parts.flatMap(({ choices }) => choices?.[0]?.delta ?? choices?.[0]?.message ?? []);
  const calls = messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  return {
    text: messages.map(({ content }) => content ?? "").join(""),
    thinking: messages.map(({ reasoning }) => reasoning ?? "").join(""),
    calls: calls.map(({ function: call }) => ({ name: call.name, arguments: JSON.parse(call.arguments) })),
    reason: parts.findLast(({ choices }) => choices?.[0])?.choices[0].finish_reason,
    error: parts.at(-1).error?.message,
  };
}
