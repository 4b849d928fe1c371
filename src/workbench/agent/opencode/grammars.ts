import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";

const grammarSchema = z.strictObject({
  wasm: z.string(),
  from: z.array(z.string()).default([]),
  query: z.string().optional(),
});
const fileSchema = z.strictObject({ format: z.literal("1"), languages: z.record(z.string(), grammarSchema) });

export type Grammars = z.output<typeof fileSchema>["languages"];

export async function loadGrammars(file: string): Promise<Grammars> {
  return (await readYamlFile(file, fileSchema)).languages;
}

/** The terminal UI downloads only what its cache lacks. A grammar that does not load leaves its language plain. */
export async function fillGrammarCache(grammars: Grammars, packagesDir: string, dataHome: string): Promise<void> {
  const cache = join(dataHome, "opentui", "tree-sitter");
  for (const [language, { wasm, from, query }] of Object.entries(grammars)) {
    const owner = from.at(-1);
    const grammar = owner ? await readFile(join(packagesDir, owner, wasm)) : Buffer.from("placeholder\n");
    await put(join(cache, "languages", wasm), grammar);
    if (!query) continue;
    const parts = await Promise.all(from.map((name) => readFile(join(packagesDir, name, "queries/highlights.scm"))));
    await put(join(cache, "queries", `${language}-${cacheKey(query)}.scm`), Buffer.concat(parts));
  }
}

/** How the terminal UI names the file for a URL: Java's string hash, without its sign. */
function cacheKey(url: string): string {
  return Math.abs([...url].reduce((hash, char) => (Math.imul(hash, 31) + char.charCodeAt(0)) | 0, 0)).toString(16);
}

/** Another OpenCode may be running, and would download a file that it found empty. */
async function put(file: string, content: Buffer): Promise<void> {
  if ((await readFile(file).catch(() => undefined))?.equals(content)) return;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(`${file}.${process.pid}`, content);
  await rename(`${file}.${process.pid}`, file);
}
