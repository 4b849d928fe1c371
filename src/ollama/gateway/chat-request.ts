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

/** What the gateway reads of a request. */
const chatRequestSchema = z.object({
  model: z.string(),
  messages: z.array(message).min(1),
  tools: z.array(z.unknown()).nullish(),
  tool_choice: z.unknown().optional(),
  n: number,
  logprobs: z.unknown().optional(),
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

/** The request, or what is wrong with it. */
export function readChat(body: Buffer): ChatRequest | string {
  try {
    const { data, error } = chatRequestSchema.safeParse(JSON.parse(body.toString()));
    return data ?? `Bad request: ${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}.`;
  } catch {
    return "The request is not JSON.";
  }
}

export const textOf = ({ content }: ChatRequest["messages"][number]): string =>
  typeof content === "string"
    ? content
    : (content ?? []).flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");
