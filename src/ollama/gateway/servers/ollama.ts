import { BROKEN, type Piece, ServerError } from "../../../shared/model/reply.ts";
import type { Backend } from "../answer.ts";
import { isOverflow } from "../overflow.ts";
import { type OllamaChat, type OllamaChunk, toOllama } from "./ollama-chat.ts";
import { Segment } from "./ollama-segment.ts";

/** Ollama gives up on a reply at its 32nd equal token in a row, which is half of a 64-bit literal. */
const REPEAT_LIMIT = 32;
/** Enough for a literal of 1024 bits. A model that goes on beyond that is in a loop. */
const MAX_IN_A_ROW = 36;
/** How much of a reply's start shows that the model has begun it again. */
const HEAD = 24;

const endsInRepeat = (text: string): boolean => /(.{1,12}?)\1{11}$/s.test(text.slice(-150));

/** Ollama's `/api/chat`. A reply that it gave up on is handed back to the model, to go on with. */
export function ollamaBackend(chat: (body: OllamaChat) => AsyncIterable<OllamaChunk>, context: number): Backend {
  return async function* (request, { isRetry, record }) {
    const body = toOllama(request, context);
    if (isRetry && body.tools?.length) body.logprobs = true;
    const limit = Number(body.options.num_predict ?? -1);
    let [written, spent, inARow] = ["", 0, 0];
    for (;;) {
      const segment = new Segment();
      const messages = written ? [...body.messages, { role: "assistant", content: written }] : body.messages;
      const options = limit > 0 ? { ...body.options, num_predict: limit - spent } : body.options;
      const pieces = segment.read(chat({ ...body, messages, options }));
      if (yield* goingOn(pieces, written)) written = "";

      const { outcome } = segment;
      const hasFailed = outcome instanceof ServerError;
      const swallowed = hasFailed || segment.calls.length === 0 ? segment.swallowed() : "";
      if (swallowed) yield { text: swallowed };
      written += segment.text + swallowed;
      if (!hasFailed) {
        const { prompt_eval_count: read = 0, eval_count: wrote = 0, done_reason } = outcome;
        // An outside Ollama makes room by dropping the start of the prompt, and says nothing.
        const reason = read + wrote > context + 1 ? "length" : done_reason || "stop";
        const tokens = { input: Math.max(0, read - spent), output: spent + wrote };
        return yield { calls: segment.calls, end: { reason, tokens } };
      }
      if (spent > 0 && isOverflow(outcome.message)) return yield { end: { reason: "length" } };
      if (!outcome.isBrokenReply || !endsInRepeat(segment.text + swallowed)) {
        // The parser failed on a call that is all there, and the gateway may yet read it.
        if (swallowed && /pars|syntax|invalid|expected/i.test(outcome.message))
          return yield { end: { reason: "stop" } };
        throw outcome;
      }
      if (spent === 0) record({ kind: "continued", detail: `Ollama stopped at ${REPEAT_LIMIT} equal tokens` });
      spent += Math.max(1, segment.chunks);
      const isStuck = segment.chunks <= REPEAT_LIMIT + 1 || written === segment.text + swallowed;
      inARow = isStuck ? inARow + 1 : 0;
      if (limit > 0 && spent >= limit) return yield { end: { reason: "length" } };
      if (inARow > MAX_IN_A_ROW) throw new ServerError(`${BROKEN}: it repeats one token without end.`);
    }
  };
}

/** Passes on the pieces that follow `written`. Returns whether the model began again instead, as some templates make it. */
async function* goingOn(
  pieces: AsyncIterable<Piece>,
  written: string,
): AsyncGenerator<Piece & { isAnew?: boolean }, boolean> {
  const head = written.trimStart().slice(0, HEAD);
  let held: string | undefined = /^(.{1,4})\1*.{0,3}$|^$/s.test(head) ? undefined : "";
  let isAnew = false;
  for await (const piece of pieces) {
    if (held === undefined) {
      yield piece;
      continue;
    }
    held += piece.text;
    isAnew = held.trimStart().startsWith(head);
    if (!isAnew && head.startsWith(held.trimStart())) continue;
    yield { text: held, isAnew };
    held = undefined;
  }
  if (held) yield { text: held };
  return isAnew;
}
