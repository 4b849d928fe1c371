// Sends the request on standard input to /api/create of an Ollama of its own, and prints the answer.
import { json, text } from "node:stream/consumers";
import { OLLAMA, startOllama } from "../../src/gateway/start-ollama.ts";
import { ask } from "../../src/gateway/upstream.ts";
import { readLabSettings } from "../../src/policy/image.ts";

const request = (await json(process.stdin)) as object;
await startOllama((await readLabSettings()).context, "ignore");
const reply = await ask(OLLAMA, "/api/create", request);
console.log(await text(reply));
process.exit(reply.statusCode === 200 ? 0 : 1);
