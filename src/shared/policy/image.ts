import { readFile } from "node:fs/promises";
import type { LanguageServers } from "../../host/provision/lab-file/supplied.ts";
import type { Permissions } from "../../workbench/agent/opencode/layer-permissions.ts";

/** Where things are inside the images. */
export const IMAGE = {
  policy: "/opt/airlab/policy",
  plugins: "/opt/airlab/plugins",
  packages: "/opt/npm/node_modules",
  opencode: "/opt/opencode/opencode",
  ollama: "/opt/ollama/bin/ollama",
} as const;

export const OLLAMA_URL = "http://127.0.0.1:11434";

/** What lab.yaml decides about the programs in the lab. */
export interface LabSettings {
  context: number;
  permissions: Permissions;
  lsp?: LanguageServers;
}

export async function readLabSettings(): Promise<LabSettings> {
  return JSON.parse(await readFile("/etc/airlab/lab.json", "utf8"));
}

/** Replaces this process, so that signals, the terminal and the exit code are the program's own. */
export function become(program: string, args: string[], env: NodeJS.ProcessEnv): never {
  // The images have Node 24; the types are those of the oldest Node that the host may have.
  const { execve } = process as unknown as { execve(file: string, args: string[], env: NodeJS.ProcessEnv): never };
  return execve(program, [program, ...args], env);
}
