import { join } from "node:path";
import { badInput } from "../../../../shared/error.ts";
import type { OwnTemplate } from "../../../../shared/model/own-template.ts";
import { blobPath } from "../../../../shared/model/store-paths.ts";
import { Type } from "../manifest.ts";
import { type Intake, stageText } from "../stage.ts";
import type { Staged } from "../store.ts";
import { detectFormat } from "./chat-formats.ts";
import { chosenTemplate, type Templates } from "./chosen-template.ts";
import { isShard, type Metadata, numbersOf, readGguf } from "./gguf.ts";
import { faultIn, jinjaInHeader } from "./jinja.ts";
import { endsOfTurn, specialTokens } from "./special-tokens.ts";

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
  /** chat_template.jinja. With the header, it decides Ollama's format, which locks depend on. */
  jinja?: string;
  /** The template from whichever file has it. */
  ownJinja?: string;
  generation?: Record<string, unknown>;
}

/** Makes an Ollama model of GGUF weights, with a template that can call tools and its makers' sampling settings. */
export async function assemble(intake: Intake, weights: Staged, label: string, extras: Extras = {}): Promise<Staged[]> {
  const { metadata, parameters } = await readGguf(
    weights.file ?? join(intake.job.home.models, blobPath(weights.hash)),
    label,
  );
  if (isShard(metadata)) {
    const count = String(metadata["split.count"]).padStart(5, "0");
    throw badInput(
      `${label} is only one shard of a model.`,
      `Put all of them in one folder, with their own names, such as NAME-00001-of-${count}.gguf.`,
    );
  }
  const family = String(metadata["general.architecture"]);
  if (metadata["general.type"] === "adapter" || numbersOf(metadata, "block_count").length === 0) {
    throw badInput(
      `${label} is an adapter or a projector, not a whole model.`,
      "Add the GGUF file of the model itself.",
    );
  }
  const { format, jinja } = intake.template
    ? await chosenTemplate(intake.template)
    : await foundTemplates(intake, metadata, label, extras);
  const own: OwnTemplate | undefined = jinja ? { format: 1, jinja, ...specialTokens(metadata) } : undefined;
  const ends = jinja ? endsOfTurn(metadata, jinja, extras.generation?.eos_token_id) : [];
  const stop = [...new Set([...(format?.stop ?? []), ...ends])];
  const sampling = SAMPLING.flatMap(([name, inJson, inGguf]) => {
    const value = extras.generation?.[inJson] ?? metadata[`general.sampling.${inGguf}`];
    // A header's 0.7 is a 32-bit 0.699999988.
    return typeof value === "number" ? [[name, Number(value.toPrecision(6))]] : [];
  });
  const params = JSON.stringify({ ...Object.fromEntries(sampling), stop: stop.length > 0 ? stop : undefined });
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
    ...(own ? [await stageText(intake, JSON.stringify(own), Type.ownTemplate)] : []),
  ];
}

/** The model's own template, unless Ollama has one that was made for it. Ollama's nearest serves outside the lab. */
async function foundTemplates(intake: Intake, metadata: Metadata, label: string, extras: Extras): Promise<Templates> {
  const format = detectFormat(extras.jinja ?? String(metadata["tokenizer.chat_template"] ?? ""));
  const jinja = extras.ownJinja || jinjaInHeader(metadata);
  const isMadeForIt = format?.madeFor?.includes(String(metadata["general.architecture"]));
  const isLockedWithout = intake.restoring?.blobs.every(({ type }) => type !== Type.ownTemplate);
  if (!jinja || isMadeForIt || isLockedWithout) return { format };
  const fault = await faultIn(jinja);
  if (!fault) return { format, jinja };
  const instead = format ? "It gets Ollama's nearest format instead. " : "";
  const text = `The chat template of ${label} cannot be used: ${fault}. ${instead}To give it another, add it again with --template FILE.`;
  intake.job.progress({ type: "notice", text });
  return { format };
}
