import { createServer } from "node:http";
import { ActivityLog } from "../../src/ollama/gateway/activity-log.ts";
import { gatewayServer } from "../../src/ollama/gateway/gateway.ts";
import { STORE } from "../../src/ollama/ollama-env.ts";
import { isRelayed, labEnd } from "../../src/ollama/relay-end.ts";
import { OLLAMA, startOllama } from "../../src/ollama/start-ollama.ts";
import { OLLAMA_URL, readLabSettings } from "../../src/shared/policy/image.ts";

const { port, hostname } = new URL(OLLAMA_URL);
const { context } = await readLabSettings();
const activity = new ActivityLog(console.error);
if (await isRelayed()) {
  labEnd(context, activity).listen(Number(port), hostname);
} else {
  const [started, gateway] = [startOllama(context), gatewayServer(OLLAMA, context, { store: STORE, activity })];
  // A client that comes early waits for Ollama, and the lab's start need not.
  createServer((request, response) => void started.then(() => gateway.emit("request", request, response))).listen(
    Number(port),
    hostname,
  );
}
