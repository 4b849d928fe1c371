/** What opens a thought at a reply's start, and what closes it. With nothing to close it, the mark is only dropped. */
const MARKS = new Map([
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<seed:think>", "</seed:think>"],
  ["[THINK]", "[/THINK]"],
  ["<|channel>thought", "<channel|>"],
  ["<|channel|>analysis<|message|>", "<|end|>"],
  ["<|channel|>final<|message|>", ""],
  ["<|start|>assistant", ""],
]);

/** The mark that a prompt ends with, if its template has begun the model's thought. */
export const openThought = (prompt: string): string =>
  [...MARKS].find(([open, close]) => close && prompt.trimEnd().endsWith(open))?.[0] ?? "";

export const withoutClosingMark = (text: string): string => {
  const close = [...MARKS.values()].find((mark) => mark && text.trimStart().startsWith(mark));
  return close ? text.trimStart().slice(close.length) : text;
};

/** Parts a reply's thought from its answer, for a server that leaves them in one text. */
export class Thoughts {
  private pending = "";
  private closing = "";
  private hasThought = false;
  private isAnswering = false;

  push(more: string, isLast = false): { text: string; thinking: string } {
    this.pending += more;
    let thinking = "";
    while (!this.isAnswering) {
      if (this.closing) {
        const at = this.pending.indexOf(this.closing);
        const kept = isLast ? 0 : this.closing.length - 1;
        thinking += this.take(at < 0 ? Math.max(0, this.pending.length - kept) : at);
        if (at < 0) return { text: "", thinking };
        this.take(this.closing.length);
        this.closing = "";
      }
      const start = this.pending.trimStart();
      const [open, close] = [...MARKS].find(([mark]) => start.startsWith(mark)) ?? [];
      if (open) [this.pending, this.closing, this.hasThought] = [start.slice(open.length), close ?? "", true];
      else if (!isLast && [...MARKS.keys()].some((mark) => mark.startsWith(start))) return { text: "", thinking };
      else [this.pending, this.isAnswering] = [this.hasThought ? start : this.pending, true];
    }
    return { text: this.take(this.pending.length), thinking };
  }

  private take(length: number): string {
    const taken = this.pending.slice(0, length);
    this.pending = this.pending.slice(length);
    return taken;
  }
}
