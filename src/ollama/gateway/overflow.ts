import { hashOf } from "../../shared/system/hash.ts";
import type { ChatRequest } from "./chat-request.ts";

export interface Overflow {
  message: string;
  code?: string;
}

/** In the words of Ollama before and from 0.30, llama.cpp and vLLM. */
export const isOverflow = (error: string): boolean =>
  /input length exceeds the context|prompt is longer than the context|exceeds the available context|maximum (context|model) length/i.test(
    error,
  );

const REMEMBERED = 1000;

/**
 * Decides what an agent is told when its prompt does not fit. OpenCode answers `context_length_exceeded` by
 * compacting the session and trying again, without end. So it gets that code only while compacting can help.
 */
export class Overflows {
  private readonly unresolved = new Set<string>();

  fitted(request: ChatRequest, session: string): void {
    this.unresolved.delete(keyOf(request, session));
  }

  refuse(request: ChatRequest, session: string, context: number | undefined): Overflow {
    const key = keyOf(request, session);
    const problem = `The prompt does not fit in ${context ? `the ${context} tokens that` : "what"} ${request.model} can read`;
    const wasCompacted = this.unresolved.delete(key);
    if (!wasCompacted && request.messages.some(({ role }) => role === "assistant")) {
      if (this.unresolved.size >= REMEMBERED) this.unresolved.clear();
      this.unresolved.add(key);
      return { message: `${problem}. The session must be compacted.`, code: "context_length_exceeded" };
    }
    // OpenCode also looks for phrases such as "too many tokens" and "exceeds the context window". These have none.
    return {
      message:
        `${problem}${wasCompacted ? ", even after compacting" : ""}, so the model was not asked. Send less, start a new ` +
        `session, or raise \`context\` in lab.yaml. \`airlab model check ${request.model}\` shows the model's own limit.`,
      code: "prompt_does_not_fit",
    };
  }
}

/** The request that compacts a session has a system prompt of its own, so its success clears nothing. */
function keyOf({ model, messages }: ChatRequest, session: string): string {
  return hashOf(JSON.stringify([session, model, messages.find(({ role }) => role === "system")?.content]));
}
