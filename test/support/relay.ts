import { expect } from "vitest";
import { airlab } from "./cli.ts";
import { labFolder } from "./folders.ts";

export const ANSWER = "An answer from outside";

export function streamAnswer(response) {
  const chunk = { choices: [{ index: 0, delta: { role: "assistant", content: ANSWER }, finish_reason: "stop" }] };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}

/** A command that posts a chat to a path of the lab's model port, once that is open, and prints what comes back. */
export const post = (path, model = "coder") => [
  "node",
  "-e",
  `const body = '{"model":"${model}","stream":true,"messages":[{"role":"user","content":"Say something."}]}';
   const ask = () => fetch("http://127.0.0.1:11434${path}", { method: "POST", body })
     .then(async (reply) => console.log(reply.status, await reply.text()), () => setTimeout(ask, 200));
   ask();`,
];

export async function labWithServer(url) {
  const cwd = labFolder({ "lab.yaml": (text) => `${text}server:\n  url: ${url}\n  models: [coder]\n  api: openai\n` });
  const run = (...args) => airlab(args, { cwd });
  expect((await run("lock")).exitCode).toBe(0);
  return { cwd, run };
}
