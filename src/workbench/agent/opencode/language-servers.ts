import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { LANGUAGE_SERVER } from "../../../shared/agent/host-folders.ts";
import { IMAGE, type LanguageServers } from "../../../shared/policy/image.ts";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";

export type LspSettings = Record<string, LanguageServers[string] | { disabled: true }>;

const fileSchema = z.strictObject({ format: z.literal("1"), builtIn: z.array(z.string()) });

const EXTENSIONS = [".sv", ".svh", ".v", ".vh"];

export const hasLanguageServer = (): boolean => existsSync(IMAGE.ownPython);

/** lab.yaml's servers, and the lab's own for the files that none of them takes. */
export function withOwnServer(
  declared: LanguageServers = {},
  isInstalled = hasLanguageServer(),
): LanguageServers | undefined {
  const taken = Object.values(declared).flatMap(({ extensions }) => extensions);
  const extensions = isInstalled ? EXTENSIONS.filter((ending) => !taken.includes(ending)) : [];
  const all = {
    ...(extensions.length > 0 && { [LANGUAGE_SERVER]: { command: [LANGUAGE_SERVER], extensions } }),
    ...declared,
  };
  return Object.keys(all).length > 0 ? all : undefined;
}

/** OpenCode's `lsp` setting. Naming one server there turns on all the built-in ones, unless each is turned off. */
export async function lspSettings(
  policyDir: string,
  declared: LanguageServers,
  allowBuiltIn: boolean,
): Promise<LspSettings> {
  if (allowBuiltIn) return declared;
  const { builtIn } = await readYamlFile(join(policyDir, "language-servers.yaml"), fileSchema);
  return { ...Object.fromEntries(builtIn.map((id) => [id, { disabled: true } as const])), ...declared };
}
