import { gatewayServer } from "../../src/gateway/gateway.ts";
import { OLLAMA, startOllama } from "../../src/gateway/start-ollama.ts";
import { OLLAMA_URL, readLabSettings } from "../../src/policy/image.ts";
import { isRelayed, labEnd } from "../../src/relay/forward.ts";

const { port, hostname } = new URL(OLLAMA_URL);
const { context } = await readLabSettings();
if (await isRelayed()) {
  labEnd(context).listen(Number(port), hostname);
} else {
  await startOllama(context);
  gatewayServer(OLLAMA, context).listen(Number(port), hostname);
}
