import type { IncomingMessage } from "node:http";
import { linesOf, recordIn } from "../../../shared/model/reply.ts";
import { type ChatRequest, textOf } from "../chat-request.ts";

export interface OllamaMessage {
  role: string;
  content: string;
  images?: string[];
  thinking?: string | null;
  tool_calls?: { id?: string; function: { name: string; arguments: unknown } }[] | null;
  tool_call_id?: string | null;
  tool_name?: string | null;
}

/** A request for `/api/chat`. */
export interface OllamaChat {
  model: string;
  messages: OllamaMessage[];
  tools?: unknown[] | null;
  options: Record<string, unknown>;
  think?: boolean | string;
  format?: unknown;
  logprobs?: boolean;
  stream: true;
  truncate: boolean;
  /** Ollama passes this over. A lab that serves its models to this one knows by it that the reply will be repaired. */
  from_gateway: true;
}

/** One line of its reply. */
export interface OllamaChunk {
  message?: Partial<OllamaMessage>;
  logprobs?: { token: string }[];
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

export async function* chunksOf(reply: IncomingMessage): AsyncGenerator<OllamaChunk & { response?: string }> {
  for await (const line of linesOf(reply)) yield recordIn(line);
}

/**
 * The same request for `/api/chat`. Unlike `/v1`, that route can be told not to cut a prompt, and it leaves a
 * sampling setting that is not given as the model has it. `context` is sent, since a model's own `num_ctx` would
 * win over the server's. `shift` is not: from 0.30 on, it makes Ollama reload a model that others are using.
 */
export function toOllama(request: ChatRequest, context: number): OllamaChat {
  const { temperature, top_p, seed, frequency_penalty, presence_penalty, stop, reasoning_effort: effort } = request;
  const num_predict = request.max_tokens ?? request.max_completion_tokens;
  const options = { temperature, top_p, seed, frequency_penalty, presence_penalty, num_predict, num_ctx: context };
  const calls = request.messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  const toolNames = new Map(calls.map((call) => [call.id, call.function.name]));
  return {
    model: request.model,
    messages: request.messages.map((message) => {
      const { role, content, reasoning, reasoning_content, tool_calls, tool_call_id } = message;
      const parts = Array.isArray(content) ? content : [];
      return {
        role,
        content: textOf(message),
        images: parts.flatMap((part) => (part.type === "image_url" ? part.image_url.url.replace(/^[^,]*,/, "") : [])),
        thinking: reasoning ?? reasoning_content,
        tool_calls,
        tool_call_id,
        tool_name: tool_call_id && toolNames.get(tool_call_id),
      };
    }),
    tools: request.tool_choice === "none" ? undefined : request.tools,
    options: Object.fromEntries(
      Object.entries({ ...options, stop: stop && [stop].flat() }).filter(([, value]) => value != null && value !== ""),
    ),
    think: effort === "none" ? false : (effort ?? undefined),
    format: request.response_format?.type === "json_object" ? "json" : request.response_format?.json_schema?.schema,
    // Only a stream shows how far a reply came before it broke.
    stream: true,
    // No agent can act on one token. Such a request measures the context, by the count that Ollama cuts it to.
    truncate: num_predict === 1,
    from_gateway: true,
  };
}
