import { isRightCall, type Loaded, type ToolAnswer, TRIES, type Trial } from "../../../../shared/model/trial.ts";
import type { Check } from "../../../evidence.ts";
import { formatBytes } from "../../../text/bytes.ts";
import { CHAT_FORMATS } from "../formats/chat-formats.ts";
import type { Profile } from "./profile.ts";

/** The lab and the machine that a model has to suit. */
export interface Target {
  context: number;
  device?: "nvidia";
  memory: { bytes: number; isStated: boolean };
}

/** Compute buffers, the lab's other programs and the system. */
const RESERVE_BYTES = 2e9;
/** With less, an agent has no room for its tools, a few files and their answers. */
export const LEAST_USEFUL_CONTEXT = 16384;

const ANOTHER = "a model such as qwen3-coder:30b";
const TEMPLATE_REMEDY = `Add it again with --template and a file or one of ${Object.keys(CHAT_FORMATS).join(", ")}; or add it by its Ollama name.`;

const verdict = (id: string, title: string, detail: string, remedy?: string | false): Check =>
  remedy ? { id, title, ok: false, detail, remedy } : { id, title, ok: true, detail };

/** What the files alone show to be wrong. They cannot show that anything works. */
export function warningsFor(profile: Profile, target: Target): Check[] {
  const { trainedContext: trained = target.context, template } = profile;
  const lack =
    template === "none" ? "airlab knows no chat template for it." : "Its chat template has no place for tools.";
  return [
    contextCheck(profile, target, Math.min(trained, target.context), "It can read only"),
    verdict("tools", "Tool call", lack, template !== "tools" && TEMPLATE_REMEDY),
    memoryCheck(profile, target),
  ].filter(({ ok }) => !ok);
}

/** The verdict on a model, from its files and from what it did. */
export function assessModel(profile: Profile, target: Target, trial: Trial): Check[] {
  if ("error" in trial) {
    const remedy = /memory/i.test(trial.error)
      ? "Run this check on a machine with more memory, lower `context` in lab.yaml, or choose a smaller model."
      : "Choose a model that this Ollama supports, or raise versions.ollama in lab.yaml.";
    const known = warningsFor(profile, target).filter(({ id }) => id !== "memory");
    return [verdict("runs", "Runs", trial.error, remedy), ...known, memoryCheck(profile, target)];
  }
  const { context, writing, loaded, answers } = trial;
  const rate = ({ tokens, seconds }: typeof writing) => Number((tokens / seconds).toPrecision(3));
  const speeds = [
    writing.seconds > 0 ? `writes ${rate(writing)} tokens/s` : "wrote too little to time",
    ...(context ? [`reads ${rate(context)} tokens/s over its whole context`] : []),
  ];
  const sampling = Object.entries(profile.sampling).map((entry) => entry.join(" "));
  return [
    verdict("runs", "Runs", `It ${speeds.join(", and ")}. Sampling: ${sampling.join(", ") || "Ollama's defaults"}.`),
    context
      ? contextCheck(profile, target, context.tokens, "Of a longer prompt to /v1, it read")
      : contextCheck(profile, target, loaded?.context_length ?? 0, "Not measured; Ollama reports"),
    toolCheck(profile, answers),
    memoryCheck(profile, target),
    ...(target.device === "nvidia" ? [placementCheck(loaded ? [loaded] : [])] : []),
  ];
}

function contextCheck({ trainedContext: trained }: Profile, { context }: Target, tokens: number, how: string): Check {
  if (tokens >= context) return verdict("context", "Context", `${how} ${tokens} tokens, as lab.yaml asks.`);
  const isClamped = trained !== undefined && trained < context;
  const detail = `${how} ${tokens} tokens, and lab.yaml asks for ${context}.${isClamped ? ` It was trained for ${trained}, and Ollama goes no further.` : ""}`;
  const lower =
    tokens >= LEAST_USEFUL_CONTEXT
      ? `Set \`context: ${tokens}\` in lab.yaml, or choose`
      : "That is too little for OpenCode. Choose";
  return verdict("context", "Context", detail, `${lower} ${ANOTHER}, which has a longer one.`);
}

function toolCheck({ template }: Profile, answers: ToolAnswer[]): Check {
  const tries = answers.findIndex(isRightCall) + 1;
  if (tries > 0)
    return verdict("tools", "Tool call", `It called the tool, with the right argument, on try ${tries} of ${TRIES}.`);
  const last = answers.at(-1);
  const said = JSON.stringify(last?.calls.length ? last.calls : (last?.text ?? "")).slice(0, 160);
  const detail = last?.error ?? `It made no right call in ${answers.length} tries. It last said ${said}`;
  const remedy = template === "tools" ? `Choose ${ANOTHER}, which was trained to call tools.` : TEMPLATE_REMEDY;
  return verdict("tools", "Tool call", detail, remedy);
}

export function estimateMemory(profile: Profile, context: number): { weights: number; cache: number; total: number } {
  const cache = profile.cacheBytesPerToken * Math.min(context, profile.trainedContext ?? context);
  return { weights: profile.weightsBytes, cache, total: profile.weightsBytes + cache + RESERVE_BYTES };
}

function memoryCheck(profile: Profile, { context, memory }: Target): Check {
  const { weights, cache, total } = estimateMemory(profile, context);
  const parts = `${formatBytes(weights)} of weights, ${formatBytes(cache)} of KV cache, ${formatBytes(RESERVE_BYTES)} in reserve`;
  const detail = `It needs about ${formatBytes(total)} (${parts}). ${memory.isStated ? "The stated" : "This"} machine has ${formatBytes(memory.bytes)}.`;
  const fitting = Math.floor((memory.bytes - weights - RESERVE_BYTES) / profile.cacheBytesPerToken / 1024) * 1024;
  const lower = fitting >= LEAST_USEFUL_CONTEXT ? `Set \`context: ${fitting}\` in lab.yaml, or choose` : "Choose";
  const elsewhere = memory.isStated ? "" : " If it will run elsewhere, give `model check` that machine's --memory.";
  return verdict(
    "memory",
    "Memory",
    detail,
    total > memory.bytes && `${lower} a smaller model or quantization.${elsewhere}`,
  );
}

/** For a lab that asks for a GPU: whether the loaded models lie wholly on it. */
export function placementCheck(models: Loaded[]): Check {
  const spilled = models.filter(({ size, size_vram }) => size_vram < size);
  if (spilled.length === 0) {
    const names = models.map(({ name }) => name).join(", ");
    return names
      ? verdict("gpu", "GPU", `${names}: wholly on the GPU.`)
      : verdict("gpu", "GPU", "Ollama did not say where the model lies.", "Run this again.");
  }
  const shares = spilled.map(({ name, size, size_vram }) => `${Math.ceil(100 * (1 - size_vram / size))}% of ${name}`);
  const remedy = spilled.every(({ size_vram }) => size_vram === 0)
    ? "Ollama found no GPU that it can use. Check that `nvidia-smi` works on the host, and that its driver supports the CUDA version in the lock."
    : "Lower `context` in lab.yaml, choose a smaller quantization, or stop other programs on the GPU.";
  return verdict("gpu", "GPU", `${shares.join(" and ")} spilled to the CPU, which is many times slower.`, remedy);
}
