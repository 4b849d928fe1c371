import { stat } from "node:fs/promises";
import { join } from "node:path";
import { badInput } from "../../../../shared/error.ts";
import { ifPresent, readText } from "../../../../shared/system/files.ts";
import { blobPath } from "../../lab-file/model-name.ts";
import { Type } from "../manifest.ts";
import { type Intake, stageText } from "../stage.ts";
import type { Staged } from "../store.ts";
import { CHAT_FORMATS, type ChatFormat, detectFormat } from "./chat-formats.ts";
import { numbersOf, readGguf } from "./gguf.ts";

/** Each of Ollama's sampling settings, as generation_config.json and a GGUF header name it. */
const SAMPLING = [
  ["temperature", "temperature", "temp"],
  ["top_p", "top_p", "top_p"],
  ["top_k", "top_k", "top_k"],
  ["min_p", "min_p", "min_p"],
  ["repeat_penalty", "repetition_penalty", "penalty_repeat"],
] as const;

/** What a safetensors model has beside its weights. */
export interface Extras {
  jinja?: string;
  generation?: Record<string, unknown>;
}

/** Makes an Ollama model of GGUF weights, with a template that can call tools and its makers' sampling settings. */
export async function assemble(intake: Intake, weights: Staged, label: string, extras: Extras = {}): Promise<Staged[]> {
  const { metadata, parameters } = await readGguf(
    weights.file ?? join(intake.job.home.models, blobPath(weights.hash)),
    label,
  );
  const family = String(metadata["general.architecture"]);
  if (metadata["general.type"] === "adapter" || numbersOf(metadata, "block_count").length === 0) {
    throw badInput(
      `${label} is an adapter or a projector, not a whole model.`,
      "Add the GGUF file of the model itself.",
    );
  }
  const format = intake.template
    ? await chosenFormat(intake.template)
    : detectFormat(extras.jinja ?? String(metadata["tokenizer.chat_template"] ?? ""));
  const sampling = SAMPLING.flatMap(([name, inJson, inGguf]) => {
    const value = extras.generation?.[inJson] ?? metadata[`general.sampling.${inGguf}`];
    // A header's 0.7 is a 32-bit 0.699999988.
    return typeof value === "number" ? [[name, Number(value.toPrecision(6))]] : [];
  });
  const params = JSON.stringify({ ...Object.fromEntries(sampling), stop: format?.stop });
  const { GGMLFileQuantizationType } = await import("@huggingface/gguf");
  const config = {
    model_format: "gguf",
    model_family: family,
    model_families: [family],
    model_type: new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format(parameters),
    file_type: GGMLFileQuantizationType[Number(metadata["general.file_type"])] ?? "unknown",
    renderer: format?.builtIn,
    parser: format?.builtIn,
  };
  return [
    await stageText(intake, JSON.stringify(config), Type.config),
    weights,
    ...(format?.template ? [await stageText(intake, format.template, Type.template)] : []),
    ...(params === "{}" ? [] : [await stageText(intake, params, Type.params)]),
  ];
}

export const isFormatName = (typed: string): boolean => Object.hasOwn(CHAT_FORMATS, typed.toLowerCase());

/** What `--template` names: one of the formats, or a file. */
export async function chosenFormat(typed: string): Promise<Omit<ChatFormat, "signs"> | undefined> {
  if (isFormatName(typed)) return CHAT_FORMATS[typed.toLowerCase()];
  const remedy = `Give --template a file with an Ollama (Go) template, or one of: ${Object.keys(CHAT_FORMATS).join(", ")}.`;
  const info = await ifPresent(stat(typed));
  if (!info?.isFile() || info.size > 1e6) throw badInput(`${typed} is not a chat format or a template file.`, remedy);
  const template = (await readText(typed)).replace(/\r\n?/g, "\n");
  if (/\{%-?\s*(if|for|set)\b/.test(template))
    throw badInput(`${typed} is a Jinja template, which Ollama cannot run.`, remedy);
  if (/^TEMPLATE\s+"/im.test(template)) throw badInput(`${typed} is a whole Modelfile, not only its template.`, remedy);
  if (!/\.(Messages|Prompt)\b/.test(template)) throw badInput(`${typed} uses neither .Messages nor .Prompt.`, remedy);
  return { template };
}
