import { gatewayServer } from "../../src/gateway/gateway.ts";
import { OLLAMA, startOllama } from "../../src/gateway/start-ollama.ts";
import { OLLAMA_URL, readLabSettings } from "../../src/policy/image.ts";
import { forwardingServer, isRelayed, RELAY_SOCKET } from "../../src/relay/forward.ts";

const { port, hostname } = new URL(OLLAMA_URL);
if (await isRelayed()) {
  forwardingServer(RELAY_SOCKET).listen(Number(port), hostname);
} else {
  const { context } = await readLabSettings();
  await startOllama(context);
  gatewayServer(OLLAMA, context).listen(Number(port), hostname);
}
