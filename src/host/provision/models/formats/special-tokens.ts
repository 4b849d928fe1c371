import type { OwnTemplate } from "../../../../shared/model/own-template.ts";
import type { Metadata } from "./gguf.ts";

/** What Ollama's own engine does when a header is silent, for the architectures where llama.cpp might differ. */
const ENGINE_ADDS_BOS = /^(deepseek(2|ocr)|gemma3n?|laguna|lfm2(moe)?|llama4|mistral3|mllama|qwen3(moe)?)$/;
const ENGINE_ADDS_NONE = /^(gemma4|nemotron_h.*)$/;
/** What llama.cpp does then: it goes by the kind of tokenizer, or of pre-tokenizer. */
const TOKENIZER_ADDS_BOS = /^(llama|bert)$/;
const PRE_ADDS_BOS = /^(llama(3|-v3|-bpe)|falcon(3|-h1)|pixtral|midm-2\.0|lfm2|tekken|chameleon)$/;

/** How tokens that end a turn are spelt. `<|call|>` ends one of gpt-oss that calls a tool. */
const ENDS_TURN = /^[<[][|｜]?(end.of.turn(.token)?|eo[tm](_id)?|(im|turn|assistant)_end|return|call)[|｜]?[>\]]$/i;
/** In gpt-oss and its like, this ends the thinking, and the answer follows. Where it ends a turn, llama.cpp stops. */
const ENDS_MESSAGE = "<|end|>";

const tokensOf = (metadata: Metadata): unknown[] => [metadata["tokenizer.ggml.tokens"]].flat();
const textsOf = (tokens: unknown[], ids: unknown[]): string[] =>
  ids.flatMap((id) => (typeof id === "number" ? tokens[id] : [])).filter((text) => typeof text === "string");

/** The tokens that a template refers to, and whether Ollama 0.24 puts the first before a prompt. */
export function specialTokens(metadata: Metadata): Pick<OwnTemplate, "bos" | "eos" | "addsBos"> {
  const setting = (key: string) => metadata[`tokenizer.ggml.${key}`];
  const tokens = tokensOf(metadata);
  // SentencePiece has fixed places for them.
  const [usualBos, usualEos] = setting("model") === "llama" ? [1, 2] : [];
  const [bos = ""] = textsOf(tokens, [setting("bos_token_id") ?? usualBos]);
  const [eos = ""] = textsOf(tokens, [setting("eos_token_id") ?? usualEos]);
  const architecture = String(metadata["general.architecture"]);
  const isUsual =
    ENGINE_ADDS_BOS.test(architecture) ||
    (!ENGINE_ADDS_NONE.test(architecture) &&
      (TOKENIZER_ADDS_BOS.test(String(setting("model"))) || PRE_ADDS_BOS.test(String(setting("pre")))));
  return { bos, eos, addsBos: Boolean(setting("add_bos_token") ?? isUsual) };
}

/**
 * Stop words for the end of a turn. Each of Ollama's two engines heeds only some of the header's end tokens, and a
 * header often lacks the one that the template uses. `moreIds` is generation_config.json's `eos_token_id`.
 */
export function endsOfTurn(metadata: Metadata, jinja: string, moreIds?: unknown): string[] {
  const tokens = tokensOf(metadata);
  const keys = ["eos_token_id", "eos_token_ids", "eot_token_id", "eom_token_id"];
  const stated = textsOf(tokens, [...keys.map((key) => metadata[`tokenizer.ggml.${key}`]), moreIds].flat());
  const used = tokens.filter(
    (text): text is string => typeof text === "string" && ENDS_TURN.test(text) && jinja.includes(text),
  );
  // An end token that is spelt like ordinary text would cut an answer short, as a stop word.
  return [...new Set([...stated, ...used])].filter((text) => text !== ENDS_MESSAGE && /^[<[].{2,}[>\]]$/.test(text));
}
