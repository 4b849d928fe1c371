import { randomUUID } from "node:crypto";
import type { ChatRequest } from "./chat-request.ts";

/** One line of `/api/chat`'s reply. */
export interface OllamaChunk {
  error?: string;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments: unknown } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

/** Turns the chunks of one reply, in order, into OpenAI's: the events of a stream, or the one whole answer. */
export function replyTranslator(request: ChatRequest): (chunk: OllamaChunk) => object[] {
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model: request.model };
  let calls = 0;
  return (chunk) => {
    const message = {
      role: "assistant",
      content: chunk.message?.content ?? "",
      reasoning: chunk.message?.thinking || undefined,
      tool_calls: chunk.message?.tool_calls?.map(({ id = `call_${randomUUID()}`, function: call }) => ({
        id,
        index: calls++,
        type: "function",
        function: { name: call.name, arguments: JSON.stringify(call.arguments ?? {}) },
      })),
    };
    const finish_reason = chunk.done ? (calls > 0 ? "tool_calls" : chunk.done_reason || "stop") : null;
    const { prompt_eval_count: prompt_tokens = 0, eval_count: completion_tokens = 0 } = chunk;
    const usage = { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
    if (!request.stream)
      return [{ ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage }];
    const event = { ...head, object: "chat.completion.chunk" };
    return [
      { ...event, choices: [{ index: 0, delta: message, finish_reason }] },
      ...(chunk.done && request.stream_options?.include_usage ? [{ ...event, choices: [], usage }] : []),
    ];
  };
}
