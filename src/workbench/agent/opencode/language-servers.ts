import { join } from "node:path";
import * as z from "zod";
import type { LanguageServers } from "../../../shared/policy/image.ts";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";

export type LspSettings = Record<string, LanguageServers[string] | { disabled: true }>;

const fileSchema = z.strictObject({ format: z.literal("1"), builtIn: z.array(z.string()) });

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
