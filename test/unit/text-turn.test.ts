import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { textTurn } from "../../src/workbench/agent/worker/text-turn.ts";
import { asEvents } from "../../src/workbench/workload/scripted-model.ts";
import { serve } from "../support/models.ts";

const piece = (content) => `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`;

async function ask(answer, { signal = new AbortController().signal, silenceMs = 60_000, ...question } = {}) {
  const { url } = await serve(async (request, response) =>
    answer(response.writeHead(200, { "content-type": "text/event-stream" }), await json(request)),
  );
  return textTurn({ url, model: "m", silenceMs }, { text: "Write it.", maxTokens: 100, ...question }, signal);
}

test("examples are earlier turns, a thought is dropped, and the server's count is taken", async () => {
  const echo = (response, { messages }) =>
    response.end(asEvents({ text: `<think>Hm.</think>${messages.map(({ role, content }) => `${role} ${content}`)}` }));
  expect(await ask(echo, { examples: [{ question: "Q", answer: "A" }] })).toMatchObject({
    said: "user Q,assistant A,user Write it.",
    tokens: { input: 10, output: 1 },
  });
});

test("a model that is still writing at the time limit has answered, and a mute one has not", async () => {
  const signal = AbortSignal.timeout(1500);
  const turns = await Promise.all([
    ask((response) => response.write(piece("module") + piece(" m")), { signal }),
    ask((response) => response.flushHeaders(), { signal }),
  ]);
  expect(turns).toMatchObject([
    { cut: "stopped", steps: 1, said: "module m", tokens: { output: 2 } },
    { cut: "stopped", steps: 0 },
  ]);
});

test("a model that repeats itself is cut short", async () => {
  expect(await ask((response) => response.write(piece("wire w;\n").repeat(400)))).toMatchObject({ cut: "loop" });
});

test("a server that falls silent is an error, and its half of a reply is no answer", async () => {
  const turn = await ask((response) => response.write(piece("module")), { silenceMs: 200 });
  expect(turn).toMatchObject({ said: "", steps: 0, error: { message: expect.stringContaining("sent nothing") } });
});
