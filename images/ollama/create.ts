// Sends the request on standard input to /api/create of an Ollama of its own, and prints the answer.
import { json, text } from "node:stream/consumers";
import { ask } from "../../src/ollama/gateway/upstream.ts";
import { OLLAMA, startOllama } from "../../src/ollama/start-ollama.ts";
import { readLabSettings } from "../../src/shared/policy/image.ts";

const request = (await json(process.stdin)) as object;
await startOllama((await readLabSettings()).context, "ignore");
const reply = await ask(OLLAMA, "/api/create", request);
console.log(await text(reply));
process.exit(reply.statusCode === 200 ? 0 : 1);
