import { CUT_SHORT, type ModelCall, type Piece, ServerError } from "../../../shared/model/reply.ts";
import { withoutClosingMark } from "../thoughts.ts";
import type { OllamaChunk } from "./ollama-chat.ts";

/** What one request to Ollama brought. */
export class Segment {
  text = "";
  calls: ModelCall[] = [];
  chunks = 0;
  /** The last chunk, or else why there is none. */
  outcome: OllamaChunk | ServerError = new ServerError(CUT_SHORT, 502, true);
  private thinking = "";
  private raw = "";

  async *read(chunks: AsyncIterable<OllamaChunk>): AsyncGenerator<Piece> {
    try {
      for await (const chunk of chunks) {
        const [text, thinking] = [chunk.message?.content ?? "", chunk.message?.thinking ?? ""];
        this.text += text;
        this.thinking += thinking;
        this.raw += (chunk.logprobs ?? []).map(({ token }) => token).join("");
        this.calls.push(...(chunk.message?.tool_calls ?? []).map(({ id, function: call }) => ({ id, ...call })));
        this.chunks++;
        if (chunk.done) this.outcome = chunk;
        yield { text, thinking };
      }
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      this.outcome = error;
    }
  }

  /**
   * What the model wrote and Ollama's parser kept back: a call that it could not read, or had not seen the end of.
   * Log probabilities name every token. They spoil a character that takes two tokens, and then nothing is recovered.
   */
  swallowed(): string {
    let rest = this.raw;
    for (const shown of [this.thinking.trim(), this.text.trim()]) {
      const at = rest.indexOf(shown);
      if (at < 0) return "";
      rest = withoutClosingMark(rest.slice(at + shown.length));
    }
    return rest.trim() && !rest.includes("\uFFFD") ? rest : "";
  }
}
