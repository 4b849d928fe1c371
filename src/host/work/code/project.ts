import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { type ParseError, parse as parseJsonc } from "jsonc-parser";
import { parseDocument } from "yaml";
import { printable } from "../../../shared/text/printable.ts";
import { ignoredInSettings } from "./ignored-settings.ts";

const MAX_BYTES = 1024 * 1024;
const MAX_SENTENCES = 30;
const SETTINGS_FILES = ["opencode", "tui", ".opencode/opencode", ".opencode/tui"].flatMap((name) => [
  `${name}.json`,
  `${name}.jsonc`,
]);
const MARKDOWN_FOLDERS = ["agent", "agents", "mode", "modes", "command", "commands"].map((name) => `.opencode/${name}`);

/** Sentences on what the lab ignores in the OpenCode settings of the project in `dir`. It only informs. */
export async function ignoredInProject(dir: string): Promise<string[]> {
  const found: string[] = [];
  const look = async (file: string, describe: (text: string) => string[] | Promise<string[]>) => {
    const info = await stat(join(dir, file)).catch(() => undefined);
    if (!info?.isFile()) return;
    if (info.size > MAX_BYTES) return void found.push(`${file}: it is over 1 MB, so what is ignored is not listed.`);
    const text = new TextDecoder().decode(await readFile(join(dir, file)).catch(() => Buffer.alloc(0)));
    for (const sentence of await describe(text)) found.push(`${file}: ${sentence}`);
  };

  for (const file of SETTINGS_FILES) await look(file, (text) => inJson(text, ignoredInSettings));
  for (const folder of MARKDOWN_FOLDERS) {
    const names = await readdir(join(dir, folder), { recursive: true }).catch(() => []);
    for (const name of names.filter((name) => name.endsWith(".md")).sort())
      await look(`${folder}/${name}`, inFrontMatter);
  }
  const installed = await stat(join(dir, ".opencode/node_modules")).catch(() => undefined);
  if (!installed) await look(".opencode/package.json", (text) => inJson(text, missingPackages));

  const more = found.splice(MAX_SENTENCES).length;
  return [...found, ...(more > 0 ? [`${more} more settings are ignored.`] : [])].map(printable);
}

function inJson(text: string, describe: (value: unknown) => string[]): string[] {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return describe(value);
  const line = text.slice(0, errors[0].offset).split("\n").length;
  return [`line ${line} is not valid JSON in UTF-8, so what is ignored is not listed.`];
}

function inFrontMatter(text: string): string[] {
  const document = parseDocument(/^---[ \t]*\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? "", { logLevel: "silent" });
  const value = (key: string): unknown => JSON.parse(JSON.stringify(document.get(key) ?? null));
  return ignoredInSettings({ model: value("model"), permission: value("permission") });
}

function missingPackages(manifest: unknown): string[] {
  return Object.keys(Object(manifest).dependencies ?? {})
    .filter((name) => name !== "@opencode-ai/plugin")
    .map((name) => `${name} is not installed from here. Add it to the npm packages in lab.yaml.`);
}
