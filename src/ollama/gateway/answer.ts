import type { Repair } from "../../shared/model/activity.ts";
import { BROKEN, CUT_SHORT, type Piece, ServerError } from "../../shared/model/reply.ts";
import { refusesTools, withToolsInPrompt } from "./calls/in-prompt.ts";
import { type Mended, mendReply } from "./calls/mend.ts";
import { Offer } from "./calls/offer.ts";
import type { ReplyWriter } from "./chat-reply.ts";
import { type ChatRequest, textOf } from "./chat-request.ts";
import { Draft } from "./draft.ts";
import { Shown } from "./shown.ts";

const RETRIES = 2;

/** One try at a reply, from whatever server. `isAnew` takes back all the pieces before it. */
export type Backend = (
  request: ChatRequest,
  asking: { isRetry: boolean; record(repair: Repair): void },
) => AsyncIterable<Piece & { isAnew?: boolean }>;

export interface Answering {
  backend: Backend;
  writer: ReplyWriter;
  signal: AbortSignal;
  /** The models whose server takes no tools. */
  toolless: Set<string>;
  record(repair: Repair): void;
  onPiece(): void;
}

/** What was streamed cannot be taken back, and the client takes it for the answer. So only the client can ask again. */
class Departed extends ServerError {}

/** Gets one good reply to `request`, within a bound of tries, and writes it. Calls are sent only from the try that counts. */
export async function answer(request: ChatRequest, answering: Answering): Promise<void> {
  const { backend, writer, signal, toolless, record, onPiece } = answering;
  const offer = new Offer(request.tool_choice === "none" ? [] : (request.tools ?? []));
  const hasTools = offer.tools.length > 0;
  const heard = request.messages.filter(({ role }) => role === "user" || role === "tool").map(textOf);
  const [words, thoughts] = [new Shown(), new Shown()];
  let fault = CUT_SHORT;

  function begin(): Draft {
    words.rewind();
    thoughts.rewind();
    return new Draft(hasTools);
  }

  async function once(retries: number): Promise<Draft> {
    // Each round of `solve` has its own seed, and these lie far from the next one's.
    const seeded = request.seed == null ? request : { ...request, seed: request.seed + retries * 2 ** 16 };
    const sent = hasTools && toolless.has(request.model) ? withToolsInPrompt(seeded) : seeded;
    let draft = begin();
    for await (const piece of backend(sent, { isRetry: retries > 0, record })) {
      onPiece();
      if (piece.isAnew) draft = begin();
      const { text, thinking } = draft.add(piece);
      if (!request.stream) continue;
      if (!hasTools && (words.departs(text) || (piece.end && !text && words.isBehind))) throw new Departed(fault);
      writer.show(words.next(text), thoughts.next(thinking));
    }
    return draft;
  }

  function finish({ thinking, released, end = { reason: "stop" } }: Draft, { text, calls, repairs }: Mended): void {
    for (const repair of repairs) record(repair);
    if (request.stream) writer.finish({ text: words.next(text.slice(released)), thinking: "", calls, end });
    else writer.finish({ text, thinking, calls, end });
  }

  for (let retries = 0; ; retries++) {
    try {
      const draft = await once(retries);
      const { text, calls, end } = draft;
      const context = { offer, heard, isCut: end?.reason === "length" };
      const mended = hasTools ? mendReply(text, calls, context) : { text, calls, repairs: [] };
      if (!mended.flaw || retries === RETRIES) return finish(draft, mended);
      fault = mended.flaw;
    } catch (error) {
      if (!(error instanceof ServerError) || signal.aborted) throw error;
      if (hasTools && !toolless.has(request.model) && refusesTools(error.message)) {
        toolless.add(request.model);
        record({
          kind: "tools-in-prompt",
          detail: "the model or its server takes no tools, so they are in the prompt",
        });
        retries--;
        continue;
      }
      // Another gateway, further on, has made its own tries.
      if (!error.isBrokenReply || error.message.startsWith(BROKEN)) throw error;
      if (retries === RETRIES) throw new ServerError(`${BROKEN} ${RETRIES + 1} times: ${error.message}`);
      fault = error.message;
    }
    // A parser's message may go on to quote the reply.
    record({ kind: "retry", detail: `asked again: ${fault.split(/:|raw=/, 1)[0]?.slice(0, 120)}` });
  }
}
