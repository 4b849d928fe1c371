import type { ModelCall, Piece, ReplyEnd } from "../../shared/model/reply.ts";
import { Holdback } from "./calls/holdback.ts";
import { Thoughts } from "./thoughts.ts";

/** One try at a reply, as it comes in. */
export class Draft {
  text = "";
  thinking = "";
  calls: ModelCall[] = [];
  end?: ReplyEnd;
  /** How much of `text` was fit to show early. */
  released = 0;
  private readonly thoughts = new Thoughts();
  private readonly holdback?: Holdback;

  constructor(mayHoldCalls: boolean) {
    if (mayHoldCalls) this.holdback = new Holdback();
  }

  /** Returns what of the piece may be shown now. */
  add(piece: Piece): { text: string; thinking: string } {
    const parted = this.thoughts.push(piece.text ?? "", Boolean(piece.end));
    const thinking = (piece.thinking ?? "") + parted.thinking;
    const text = this.holdback?.push(parted.text) ?? parted.text;
    this.text += parted.text;
    this.thinking += thinking;
    this.released += text.length;
    this.calls.push(...(piece.calls ?? []));
    this.end = piece.end;
    return { text, thinking };
  }
}
