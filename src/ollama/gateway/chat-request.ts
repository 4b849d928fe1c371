import * as z from "zod";

const jsonObject = z.string().transform((text, context) => {
  try {
    return JSON.parse(text || "{}") as unknown;
  } catch {
    context.addIssue("not JSON");
    return z.NEVER;
  }
});

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image_url"), image_url: z.object({ url: z.string().regex(/^data:[^,]*;base64,/) }) }),
]);

const message = z.object({
  role: z.string(),
  content: z.union([z.string(), z.array(part)], { error: "only text and inline images pass" }).nullish(),
  reasoning: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  tool_call_id: z.string().nullish(),
  tool_calls: z
    .array(z.object({ id: z.string().optional(), function: z.object({ name: z.string(), arguments: jsonObject }) }))
    .nullish(),
});

const number = z.number().nullish();

/** What Ollama's own `/v1/chat/completions` reads, less log probabilities. */
export const chatRequestSchema = z.object({
  model: z.string(),
  messages: z.array(message).min(1),
  tools: z.array(z.unknown()).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  max_tokens: number,
  max_completion_tokens: number,
  temperature: number,
  top_p: number,
  seed: number,
  frequency_penalty: number,
  presence_penalty: number,
  stop: z.union([z.string(), z.array(z.string())]).nullish(),
  reasoning_effort: z.string().nullish(),
  response_format: z.object({ type: z.string(), json_schema: z.object({ schema: z.unknown() }).nullish() }).nullish(),
});
export type ChatRequest = z.output<typeof chatRequestSchema>;

/**
 * The same request for `/api/chat`. Unlike `/v1`, that route can be told not to cut a prompt, and it leaves a
 * sampling setting that is not given as the model has it. `context` is sent, since a model's own `num_ctx` would
 * win over the server's.
 */
export function toOllama(request: ChatRequest, context: number): object {
  const { temperature, top_p, seed, frequency_penalty, presence_penalty, stop, reasoning_effort: effort } = request;
  const num_predict = request.max_tokens ?? request.max_completion_tokens;
  const options = { temperature, top_p, seed, frequency_penalty, presence_penalty, num_predict, num_ctx: context };
  const calls = request.messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  const toolNames = new Map(calls.map((call) => [call.id, call.function.name]));
  // No agent can act on one token. Such a request measures the context, by the count that Ollama cuts it to.
  const mayCut = num_predict === 1;
  return {
    model: request.model,
    messages: request.messages.map(({ role, content, reasoning, reasoning_content, tool_calls, tool_call_id }) => {
      const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : (content ?? []);
      return {
        role,
        content: parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n"),
        images: parts.flatMap((part) => (part.type === "image_url" ? part.image_url.url.replace(/^[^,]*,/, "") : [])),
        thinking: reasoning ?? reasoning_content,
        tool_calls,
        tool_call_id,
        tool_name: tool_call_id && toolNames.get(tool_call_id),
      };
    }),
    tools: request.tools,
    options: Object.fromEntries(
      Object.entries({ ...options, stop: stop && [stop].flat() }).filter(([, value]) => value != null && value !== ""),
    ),
    think: effort === "none" ? false : (effort ?? undefined),
    format: request.response_format?.type === "json_object" ? "json" : request.response_format?.json_schema?.schema,
    stream: request.stream === true,
    truncate: mayCut,
    shift: mayCut,
  };
}
