import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { become, IMAGE, readLabSettings } from "../../src/policy/image.ts";
import { ollamaEnv } from "../../src/policy/ollama-env.ts";
import { loadRules, rulesInForce } from "../../src/policy/rules.ts";

const rules = rulesInForce(await loadRules(IMAGE.policy), "ollama", process.env.AIRLAB_WITHOUT);
const { context } = await readLabSettings();
await mkdir(homedir(), { recursive: true });
become(IMAGE.ollama, ["serve"], { ...process.env, ...ollamaEnv(rules, context) });
