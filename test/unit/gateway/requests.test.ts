import { once } from "node:events";
import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chunksOf } from "../../../src/ollama/gateway/servers/ollama-chat.ts";
import { DONE, eventsOf, gateway, lines, user } from "../../support/gateway.ts";

test("forbids cutting, and sends only the settings that were given", async () => {
  const { chat, received } = await gateway((response) => response.end(lines(DONE)));
  expect(await (await chat({ top_p: null, temperature: 0, stop: "x" })).json()).toMatchObject({
    usage: { prompt_tokens: 7 },
  });
  expect(received[0].truncate).toBe(false);
  // From 0.30 on, it would make a shared Ollama load the model again.
  expect(received[0]).not.toHaveProperty("shift");
  expect(received[0].options).toEqual({ temperature: 0, stop: ["x"], num_ctx: 32768 });
  await chat({ max_tokens: 1 });
  expect(received[1].truncate).toBe(true);
});

test("carries earlier calls, their results, thoughts and images", async () => {
  const { chat, received } = await gateway((response) => response.end(lines(DONE)));
  const call = { id: "1", type: "function", function: { name: "read", arguments: '{"path":"設計.sv"}' } };
  const image = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
  await chat({
    messages: [
      user([{ type: "text", text: "Look" }, image]),
      { role: "assistant", content: null, reasoning_content: "Hm", tool_calls: [call] },
      { role: "tool", tool_call_id: "1", content: "module" },
    ],
  });
  expect(received[0].messages).toMatchObject([
    { content: "Look", images: ["AAAA"] },
    { content: "", thinking: "Hm", tool_calls: [{ function: { name: "read", arguments: { path: "設計.sv" } } }] },
    { content: "module", tool_name: "read" },
  ]);
});

test("streams text, numbered calls and the usage", async () => {
  const call = (name) => ({ message: { tool_calls: [{ function: { name, arguments: { a: 1 } } }] } });
  const { chat } = await gateway((response) =>
    response.end(lines({ message: { content: "Hi" } }, call("a"), call("b"), DONE)),
  );
  const events = await eventsOf(await chat({ stream: true, stream_options: { include_usage: true } }));
  expect(events.pop()).toBe("[DONE]");
  expect(events.map((event) => JSON.parse(event))).toMatchObject([
    { choices: [{ delta: { content: "Hi" }, finish_reason: null }] },
    { choices: [{ delta: { tool_calls: [{ index: 0, function: { name: "a", arguments: '{"a":1}' } }] } }] },
    { choices: [{ delta: { tool_calls: [{ index: 1, id: expect.any(String) }] } }] },
    { choices: [{ finish_reason: "tool_calls" }] },
    { choices: [], usage: { total_tokens: 9 } },
  ]);
});

test.each([
  [[{ error: "the runner died" }], /the runner died/],
  [[], /cut short/],
])("a stream that fails does not look whole", async (end, message) => {
  const { chat } = await gateway((response) => response.end(lines({ message: { content: "Hi" } }, ...end)));
  const events = await eventsOf(await chat({ stream: true }));
  expect(events).not.toContain("[DONE]");
  expect(JSON.parse(events.at(-1)).error.message).toMatch(message);
});

test("asks for compaction once, and only when there is something to compact", async () => {
  const { chat } = await gateway((response, { messages }) =>
    messages.at(-1).content === "long"
      ? response.writeHead(400).end('{"error":"the input length exceeds the context length\\n"}')
      : response.end(lines(DONE)),
  );
  const history = [{ role: "system", content: "agent" }, user("a"), { role: "assistant", content: "b" }];
  const errorOf = async (messages, session = "one") =>
    (await (await chat({ messages }, { headers: { "x-session-affinity": session } })).json()).error;
  const [compact, stop] = [{ code: "context_length_exceeded" }, { code: "prompt_does_not_fit" }];

  expect(await errorOf([user("long")])).toMatchObject({ ...stop, message: expect.stringContaining("4096 tokens") });
  expect(await errorOf([...history, user("long")])).toMatchObject(compact);
  expect(await errorOf([...history, user("short")])).toBeUndefined();
  expect(await errorOf([...history, user("long")])).toMatchObject(compact);
  expect(await errorOf([...history, user("long")], "two")).toMatchObject(compact);
  expect(await errorOf([{ role: "system", content: "summarise" }, user("short")])).toBeUndefined();
  expect(await errorOf([...history, user("long")])).toMatchObject(stop);
});

test("stops Ollama's work when the client goes", async () => {
  let closed = null;
  const { chat } = await gateway((response) => {
    closed = once(response, "close");
    response.write(lines({ message: { content: "Hi" } }));
  });
  await (await chat({ stream: true })).body.cancel();
  await expect(closed).resolves.toEqual([]);
});

test("passes other routes as they are, and explains a bad request", async () => {
  const { url, chat, received } = await gateway((response) => response.writeHead(404).end('{"error":"not found"}'));
  expect(await (await fetch(`${url}/api/ps`)).json()).toHaveProperty("models");
  expect((await chat({})).status).toBe(404);
  const remote = await chat({ messages: [user([{ type: "image_url", image_url: { url: "http://x.invalid/a" } }])] });
  expect(remote.status).toBe(400);
  expect((await (await chat({}, { body: "{" })).json()).error.message).toBe("The request is not JSON.");
  expect(received).toHaveLength(1);
});

test("reads the same records wherever the bytes are split", async () => {
  const texts = fc.array(fc.string({ unit: "grapheme" }));
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 9 }), async (values, size) => {
    const bytes = Buffer.from(lines(...values.map((response) => ({ response }))));
    const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
      bytes.subarray(i * size, (i + 1) * size),
    );
    const found = [];
    const reply = Object.assign(Readable.from(pieces, { objectMode: false }), { statusCode: 200 });
    for await (const { response } of chunksOf(reply)) found.push(response);
    expect(found).toEqual(values);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test.each([
  "the prompt is longer than the context length currently available to the model; shorten the prompt",
  '{"error":{"code":400,"message":"request (9000 tokens) exceeds the available context size (4096 tokens)"}}',
  "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens",
])("knows an overflow by: %s", async (error) => {
  const { chat, received } = await gateway((response) => response.writeHead(400).end(JSON.stringify({ error })));
  expect((await (await chat({})).json()).error.code).toBe("prompt_does_not_fit");
  expect(received).toHaveLength(1);
});

test("a reply for which an outside Ollama dropped the prompt's start ends with `length`", async () => {
  const { chat } = await gateway((response) =>
    response.end(lines({ ...DONE, prompt_eval_count: 32000, eval_count: 900 })),
  );
  expect((await (await chat({})).json()).choices[0].finish_reason).toBe("length");
});

test("tells what it waits for, and counts only what the server has not cached", async () => {
  const waiting = [];
  const { chat, activity } = await gateway((response) => waiting.push(response));
  const estimates = [];
  for (const more of ["", "And this."]) {
    const reply = chat({ messages: [user("word ".repeat(700)), user(more)] });
    await expect.poll(() => waiting.length).toBe(1);
    estimates.push((await activity()).reading[0]);
    waiting.pop().end(lines(DONE));
    await reply;
    expect((await activity()).reading).toEqual([]);
  }
  expect(estimates[0].tokens).toBeGreaterThan(900);
  expect(estimates[1].tokens).toBeLessThan(10);
  expect(estimates[1].expectedSeconds).toBeGreaterThan(0);
});
