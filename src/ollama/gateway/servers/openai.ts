import { openaiPieces } from "../../../shared/model/reply.ts";
import type { Backend } from "../answer.ts";
import { ask, type ModelAddress } from "../upstream.ts";

/** A server with OpenAI's protocol. It gets the client's own `body`, with every setting that the gateway does not read. */
export function openaiBackend(upstream: ModelAddress, body: object, signal: AbortSignal): Backend {
  return async function* ({ tools, messages, seed }) {
    const inPrompt = !tools && { messages, tools, tool_choice: undefined, parallel_tool_calls: undefined };
    yield* openaiPieces(await ask(upstream, "/v1/chat/completions", { ...body, seed, ...inPrompt }, signal));
  };
}
