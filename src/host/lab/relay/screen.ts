import * as z from "zod";
import { type Api, isCloudModel, type Upstream } from "../../provision/lab-file/server.ts";

/** Settings that pass as they are. Servers have others that name a host or a file, so any other is left out. */
const SETTINGS = [
  ...["stream", "stream_options", "n", "stop", "seed", "max_tokens", "max_completion_tokens"],
  ...["temperature", "top_p", "top_k", "min_p", "frequency_penalty", "presence_penalty", "repetition_penalty"],
  ...["logit_bias", "logprobs", "top_logprobs", "reasoning_effort", "response_format"],
  ...["tool_choice", "parallel_tool_calls", "prompt", "suffix", "input", "encoding_format", "dimensions"],
];

// Some servers download an image that is given by its address, and some run tools of other types themselves.
const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image_url"), image_url: z.object({ url: z.string().startsWith("data:") }) }),
]);
const message = z.object({
  role: z.string(),
  content: z.union([z.string(), z.array(part)], { error: "only text and inline images pass" }).nullish(),
  name: z.string().optional(),
  tool_call_id: z.string().optional(),
  tool_calls: z.unknown().optional(),
  reasoning: z.string().nullish(),
  reasoning_content: z.string().nullish(),
});
const requestSchema = z.object({
  ...Object.fromEntries(SETTINGS.map((name) => [name, z.unknown().optional()])),
  model: z.string(),
  messages: z.array(message).optional(),
  tools: z.array(z.object({ type: z.literal("function"), function: z.unknown() })).optional(),
});

// Without keep_alive and shift, which can unload another user's model.
const ollamaSchema = z.object({
  ...Object.fromEntries(
    ["tools", "options", "think", "format", "stream", "truncate", "logprobs", "from_gateway"].map((name) => [
      name,
      z.unknown().optional(),
    ]),
  ),
  model: z.string(),
  messages: z.array(z.unknown()).min(1),
});
const SCHEMAS = { openai: requestSchema, ollama: ollamaSchema };

export type Screened = { body: string } | { status: 400 | 403; refusal: string };

/**
 * The request to send on, or why there is none. It is written anew from the fields that were checked, since a
 * server may read a repeated key, or one in other letter case, differently.
 */
export function screenRequest(text: string, { models }: Pick<Upstream, "models">, form: Api = "openai"): Screened {
  try {
    const parsed = SCHEMAS[form].safeParse(JSON.parse(text));
    if (!parsed.success) {
      const [issue] = parsed.error.issues;
      return { status: 400, refusal: `The relay does not pass ${issue?.path.join(".") || "this"}: ${issue?.message}.` };
    }
    const { model } = parsed.data;
    if (isCloudModel(model)) return { status: 403, refusal: `${model} is a cloud model.` };
    if (models && !models.includes(model)) {
      return { status: 403, refusal: `${model} is not among the server's models in lab.yaml (${models.join(", ")}).` };
    }
    return { body: JSON.stringify(parsed.data) };
  } catch {
    return { status: 400, refusal: "The request is not JSON." };
  }
}
