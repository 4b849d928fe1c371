import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { asEvents, textOf } from "../../src/workbench/workload/scripted-model.ts";

/**
 * A model on the host's loopback, for `solve --endpoint`. `reply` gets where the session stands: the number of its
 * prompt (`round`), the replies since (`step`, from 0), that prompt, and the tools' answers to it. A string that it
 * returns is sent as the stream.
 */
export async function agentModel(reply, models = ["scripted"]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify({ data: models.map((id) => ({ id })) }));
    const body = await json(request);
    const at = body.messages.findLastIndex(({ role }) => role === "user");
    const since = (wanted) => body.messages.slice(at).filter(({ role }) => role === wanted);
    const state = {
      body,
      round: body.messages.filter(({ role }) => role === "user").length,
      step: since("assistant").length,
      prompt: textOf(body.messages[at]),
      answers: since("tool").map(textOf),
      isReviewer: textOf(body.messages[0]).startsWith("You review"),
    };
    requests.push(state);
    const answer = (await reply(state)) ?? { text: "Done." };
    const events = typeof answer === "string" ? answer : asEvents(answer);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, close };
}

export const NEVER = new Promise(() => {});
