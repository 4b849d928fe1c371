// The audit's client of the relay. It takes requests as JSON, and prints the answers.
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { relaySocket } from "../../src/ollama/relay-end.ts";

const answers = [];
for (const { path, body } of JSON.parse(process.argv[2] ?? "")) {
  const sent = request({ socketPath: await relaySocket(), method: "POST", path }).end(JSON.stringify(body));
  const [reply] = await once(sent, "response");
  answers.push({ status: reply.statusCode, text: await text(reply) });
}
console.log(JSON.stringify(answers));
