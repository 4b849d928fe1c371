import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { ModelCall, ReplyEnd } from "../../shared/model/reply.ts";
import { send } from "../../shared/relay/reply.ts";
import type { ChatRequest } from "./chat-request.ts";
import type { Overflow } from "./overflow.ts";

export interface WholeReply {
  text: string;
  thinking: string;
  calls: ModelCall[];
  end: ReplyEnd;
}

const event = (value: object) => `data: ${JSON.stringify(value)}\n\n`;

/** Writes one reply in OpenAI's form. Nothing is sent until there is something to show, so that an error has its status. */
export class ReplyWriter {
  private readonly head: object;

  constructor(
    private readonly request: ChatRequest,
    private readonly response: ServerResponse,
  ) {
    this.head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model: request.model };
  }

  /** For a stream. */
  show(content: string, thinking: string): void {
    if (content || thinking) this.delta({ content, reasoning: thinking || undefined });
  }

  /** In a stream, `reply` holds only the words that were not shown. */
  finish({ text, thinking, calls, end }: WholeReply): void {
    const toolCalls = calls.map(({ id, name, arguments: given }, index) => ({
      id: id ?? `call_${randomUUID()}`,
      index,
      type: "function",
      function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given ?? {}) },
    }));
    const finish_reason = calls.length > 0 && end.reason !== "length" ? "tool_calls" : end.reason;
    const { input: prompt_tokens = 0, output: completion_tokens = 0 } = end.tokens ?? {};
    const usage = end.tokens && { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
    if (!this.request.stream) {
      const tool_calls = calls.length > 0 ? toolCalls : undefined;
      const message = { role: "assistant", content: text, reasoning: thinking || undefined, tool_calls };
      const choices = [{ index: 0, message, finish_reason }];
      send(this.response, 200, { ...this.head, object: "chat.completion", choices, usage });
      return;
    }
    this.show(text, thinking);
    for (const call of toolCalls) this.delta({ content: "", tool_calls: [call] });
    this.delta({ content: "" }, finish_reason);
    if (usage && this.request.stream_options?.include_usage) this.chunk({ choices: [], usage });
    this.response.end("data: [DONE]\n\n");
  }

  private delta(delta: object, finish_reason: string | null = null): void {
    this.chunk({ choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason }] });
  }

  private chunk(fields: object): void {
    if (!this.response.headersSent) this.response.writeHead(200, { "content-type": "text/event-stream" });
    this.response.write(event({ ...this.head, object: "chat.completion.chunk", ...fields }));
  }
}

/** An error in OpenAI's form. A stream that has begun ends with it, so that it does not look whole. */
export function fail(response: ServerResponse, status: number, refusal: Overflow): void {
  const body = { error: { ...refusal, type: status < 500 ? "invalid_request_error" : "api_error" } };
  if (response.headersSent) response.end(event(body));
  else send(response, status, body);
}
