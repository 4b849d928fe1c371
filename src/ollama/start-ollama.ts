import { spawn } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { IMAGE } from "../shared/policy/image.ts";
import { loadRules, rulesInForce } from "../shared/policy/rules.ts";
import { ask } from "./gateway/upstream.ts";
import { ollamaEnv } from "./ollama-env.ts";

/** Where Ollama itself listens. The gateway has its usual port. */
export const OLLAMA = { port: 11433 };

/** Starts Ollama under the policy, and waits until it answers. This process ends when Ollama does. */
export async function startOllama(context: number, log: "inherit" | "ignore" = "inherit"): Promise<void> {
  const rules = rulesInForce(await loadRules(IMAGE.policy), "ollama", process.env.AIRLAB_WITHOUT);
  await mkdir(homedir(), { recursive: true });
  const env = { ...process.env, ...ollamaEnv(rules, context), OLLAMA_HOST: `127.0.0.1:${OLLAMA.port}` };
  const child = spawn(IMAGE.ollama, ["serve"], { env, stdio: ["ignore", log, log] });
  child.on("exit", (code) => process.exit(code ?? 1));
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  while (!(await ask(OLLAMA, "/api/version").catch(() => undefined))?.resume()) await sleep(50);
}
