import { CALL_FENCE } from "./text-calls.ts";

const OPENS_CALL = /<[\w|｜/]|\[[A-Z{]|\{\s*($|["'])|^\s*[[{]|^\s*[\w.]+ ?[({]|^(Action|Tool|Function):|```|~~~/;
const MAY_OPEN_CALL = /[<[{(`~]|^\s*[\w.]*:?\s*$|^(Action|Tool|Function):/;

/**
 * Lets words stream, and holds back the reply from where a call may start. This decides only what the user sees early:
 * calls are looked for in the whole reply.
 */
export class Holdback {
  private line = "";
  private released = 0;
  private state: "words" | "waiting" | "code" | "held" = "words";

  /** What may be shown now. */
  push(text: string): string {
    return text
      .split(/(?<=\n)/)
      .map((part) => (this.state === "held" ? "" : this.take(part)))
      .join("");
  }

  private take(part: string): string {
    this.line += part;
    const { line, released } = this;
    if (!part.endsWith("\n")) {
      const doubt = this.state === "words" && MAY_OPEN_CALL.exec(line.length > 200 ? `- ${part}` : line);
      if (doubt && /[<[{(`~]/.test(line)) this.state = "waiting";
      if (doubt || this.state === "waiting") return "";
      this.released = line.length;
      return line.slice(released);
    }
    [this.line, this.released] = ["", 0];
    const fence = /^\s*(?:`{3,}|~{3,})(.*)/.exec(line);
    if (this.state === "code") this.state = fence ? "words" : "code";
    else if (fence && !CALL_FENCE.test(fence[1]?.trim() ?? "")) this.state = "code";
    else this.state = OPENS_CALL.test(line.trimEnd()) ? "held" : "words";
    return this.state === "held" ? "" : line.slice(released);
  }
}
