import * as z from "zod";
import { bytesOf, type Intake, stageStream } from "../stage.ts";
import type { Staged } from "../store.ts";
import { alignmentOf, paddingAfter, readGguf, readStart } from "./gguf.ts";
import { readJson } from "./safetensors.ts";

const KEY = "tokenizer.ggml.pre";
const UNKNOWN = "default";

const step = z.looseObject({ type: z.string(), use_regex: z.boolean().optional() });
const tokenizerSchema = z.object({ pre_tokenizer: step.extend({ pretokenizers: z.array(step).optional() }).nullish() });

/**
 * Ollama knows a few ways to split text into words, and gives any other model one that cuts " =" in two. The model then
 * reads tokens that it never met in training, and writes much worse code. This names the right way in the header.
 */
export async function withPreTokenizer(
  intake: Intake,
  weights: Required<Staged>,
  tokenizerFile: string | undefined,
  label: string,
): Promise<Staged> {
  const { metadata, header, size } = await readGguf(weights.file, label);
  const isLockedWithout = intake.restoring?.blobs.some(({ hash }) => hash === weights.hash);
  if (!tokenizerFile || isLockedWithout || metadata[KEY] !== UNKNOWN || metadata["tokenizer.ggml.model"] !== "gpt2")
    return weights;
  const { pre_tokenizer: own } = await readJson(tokenizerFile, "tokenizer.json", tokenizerSchema);
  const name = nameOf(own?.pretokenizers ?? (own ? [own] : []));
  if (!name) {
    const text = `Ollama does not know how ${label} splits text, so it may write worse than it can. A GGUF from its makers will not.`;
    intake.job.progress({ type: "notice", text });
    return weights;
  }
  const { start } = await readStart(weights.file, header.tensorInfoByteRange[1]);
  // After a key come 4 bytes for its type, and 8 for the length of its text.
  const at = start.indexOf(`\0${KEY}\x08`) + 1 + KEY.length + 4;
  start.writeBigUInt64LE(BigInt(name.length), at);
  const head = Buffer.concat([start.subarray(0, at + 8), Buffer.from(name), start.subarray(at + 8 + UNKNOWN.length)]);
  async function* rewritten() {
    yield Buffer.concat([head, paddingAfter(head.length, alignmentOf(metadata))]);
    yield* bytesOf(weights.file, Number(header.tensorDataOffset));
  }
  return stageStream(intake, rewritten(), { type: weights.type, total: size, text: `Copying ${label}` });
}

/** llama.cpp's name for these steps. */
function nameOf(steps: z.output<typeof step>[]): string | undefined {
  const kinds = steps.map(({ type, use_regex }) => (use_regex === false ? "" : type)).filter(Boolean);
  if (kinds.join() === "ByteLevel") return "gpt-2";
  if (kinds.join() === "Digits,ByteLevel" && steps[0]?.individual_digits) return "smollm";
  return undefined;
}
