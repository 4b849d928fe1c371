import { stat } from "node:fs/promises";
import { badInput } from "../../../../shared/error.ts";
import { ifPresent, readText } from "../../../../shared/system/files.ts";
import { CHAT_FORMATS, type ChatFormat, detectFormat } from "./chat-formats.ts";
import { faultIn, MAX_TEMPLATE_BYTES } from "./jinja.ts";

/** How a model's conversations are laid out: by Ollama, and by the gateway when there is `jinja`. */
export interface Templates {
  format?: Omit<ChatFormat, "signs">;
  jinja?: string;
}

export const isFormatName = (typed: string): boolean => Object.hasOwn(CHAT_FORMATS, typed.toLowerCase());

/** What `--template` names: one of the formats, or a file. */
export async function chosenTemplate(typed: string): Promise<Templates> {
  if (isFormatName(typed)) return { format: CHAT_FORMATS[typed.toLowerCase()] };
  const remedy = `Give --template a file with a Jinja or an Ollama (Go) template, or one of: ${Object.keys(CHAT_FORMATS).join(", ")}.`;
  const info = await ifPresent(stat(typed));
  if (!info?.isFile() || info.size > MAX_TEMPLATE_BYTES)
    throw badInput(`${typed} is not a chat format or a template file.`, remedy);
  const template = (await readText(typed)).replace(/\r\n?/g, "\n");
  if (/\{%-?\s*(if|for|set)\b/.test(template)) {
    const isSettings = /^\s*\{\s*"/.test(template) && template.includes('"chat_template"');
    const fault = isSettings ? "it is JSON, with the template as one of its values" : await faultIn(template);
    if (fault) throw badInput(`${typed} cannot be the chat template: ${fault}.`, remedy);
    return { format: detectFormat(template), jinja: template };
  }
  if (/^TEMPLATE\s+"/im.test(template)) throw badInput(`${typed} is a whole Modelfile, not only its template.`, remedy);
  if (!/\.(Messages|Prompt)\b/.test(template)) throw badInput(`${typed} uses neither .Messages nor .Prompt.`, remedy);
  return { format: { template } };
}
