import { readFile } from "node:fs/promises";
import type { Permissions } from "./permissions.ts";

/** Where things are inside the images. */
export const IMAGE = {
  policy: "/opt/airlab/policy",
  plugins: "/opt/airlab/plugins",
  /** The C and Python that the judge brings. */
  share: "/opt/airlab/share",
  /** images/workbench/sim/confine.c, and what `stdbuf` would preload. */
  confine: "/opt/airlab-sim/confine",
  stdbuf: "/usr/libexec/coreutils/libstdbuf.so",
  /** The lab's one Python, and the packages that only airlab's own programs import. An older lock has none. */
  python: "/opt/sim/bin/python3",
  ownPython: "/opt/slang/python",
  /** What `airlab lookup` searches. */
  manuals: "/opt/manuals",
  references: "/opt/references",
  /** The files of OpenCode's web page. */
  page: "/opt/opencode/page",
  packages: "/opt/npm/node_modules",
  opencode: "/opt/opencode/opencode",
  ollama: "/opt/ollama/bin/ollama",
} as const;

export const OLLAMA_URL = "http://127.0.0.1:11434";

export type LanguageServers = Record<string, { command: string[]; extensions: string[] }>;

/** What lab.yaml decides about the programs in the lab. */
export interface LabSettings {
  context: number;
  permissions: Permissions;
  lsp?: LanguageServers;
}

export async function readLabSettings(): Promise<LabSettings> {
  return JSON.parse(await readFile("/etc/airlab/lab.json", "utf8"));
}
