import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { become, IMAGE, OLLAMA_URL, readLabSettings } from "../../src/policy/image.ts";
import { ollamaEnv } from "../../src/policy/ollama-env.ts";
import { loadRules, rulesInForce } from "../../src/policy/rules.ts";
import { forwardingServer, isRelayed, RELAY_SOCKET } from "../../src/relay/forward.ts";

if (await isRelayed()) {
  const { port, hostname } = new URL(OLLAMA_URL);
  forwardingServer(RELAY_SOCKET).listen(Number(port), hostname);
} else {
  const rules = rulesInForce(await loadRules(IMAGE.policy), "ollama", process.env.AIRLAB_WITHOUT);
  const { context } = await readLabSettings();
  await mkdir(homedir(), { recursive: true });
  become(IMAGE.ollama, ["serve"], { ...process.env, ...ollamaEnv(rules, context) });
}
