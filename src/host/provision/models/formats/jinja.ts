import * as z from "zod";
import { messageOf } from "../../../../shared/error.ts";
import { readText } from "../../../../shared/system/files.ts";
import type { Metadata } from "./gguf.ts";
import { readJson } from "./safetensors.ts";

export const MAX_TEMPLATE_BYTES = 1e6;

const named = z.array(z.object({ name: z.string(), template: z.string() }));
const settingsSchema = z.object({ chat_template: z.union([z.string(), named]).optional().catch(undefined) });

/** The chat template in a GGUF header, or "". */
export function jinjaInHeader(metadata: Metadata): string {
  const text = (suffix: string) => z.string().catch("").parse(metadata[`tokenizer.chat_template${suffix}`]);
  return either(text(".tool_use"), text(""));
}

/** The chat template among the files of a safetensors model, or "". */
export async function jinjaInFiles(files: Map<string, string>): Promise<string> {
  const own = files.get("chat_template.jinja");
  if (own) return readText(own);
  for (const name of ["chat_template.json", "tokenizer_config.json"]) {
    const file = files.get(name);
    const found = file && (await readJson(file, name, settingsSchema)).chat_template;
    if (!found) continue;
    if (typeof found === "string") return found;
    const called = (wanted: string) => found.find(({ name }) => name === wanted)?.template ?? "";
    return either(called("tool_use"), called("default"));
  }
  return "";
}

/** Some models have one template for requests with tools, and another for the rest. */
function either(withTools: string, without: string): string {
  if (!withTools || !without) return withTools || without;
  // Jinja drops the newline that follows a tag, and the one that ends a template.
  const [first, second] = [withTools, without].map((jinja) => jinja.replace(/\n$/, ""));
  return `{% if tools %}\n${first}{% else %}\n${second}{% endif %}`;
}

/** Why a template cannot be used, if so. It is a stranger's program, so the host parses it and never runs it. */
export async function faultIn(jinja: string): Promise<string | undefined> {
  if (jinja.length > MAX_TEMPLATE_BYTES) return "it is longer than 1 MB";
  const { Template } = await import("@huggingface/jinja");
  try {
    new Template(jinja);
  } catch (error) {
    return `it does not parse as Jinja (${messageOf(error).slice(0, 200)})`;
  }
  return /\bmessages\b/.test(jinja) ? undefined : "it does not use `messages`";
}
