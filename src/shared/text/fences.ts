/** A block of code in Markdown. */
export interface Fence {
  /** What follows the opening marks, such as `verilog`. */
  info: string;
  body: string;
  /** The place of the whole block in the text, with its marks. */
  start: number;
  end: number;
  isClosed: boolean;
}

const OPENING = /^([^`]*?)(`{3,}|~{3,})([^`]*)$/;

/** Models also open a block at the end of a sentence, and close one at the end of its last line. */
export function fencesIn(text: string): Fence[] {
  const fences: Fence[] = [];
  let open: { marks: string; info: string; start: number; from: number } | undefined;
  let at = 0;
  for (const line of text.split("\n")) {
    const next = at + line.length + 1;
    if (!open) {
      const [, before = "", marks, info = ""] = (line.length < 1000 && OPENING.exec(line)) || [];
      const isOpening = marks && (!before.trim() || (marks[0] === "`" && /^\S*$/.test(info.trim())));
      if (isOpening) open = { marks, info: info.trim(), start: at + before.length, from: next };
    } else if (line.trimEnd().endsWith(open.marks)) {
      let to = at + line.trimEnd().length;
      while (text[to - 1] === open.marks[0]) to--;
      fences.push({ ...open, body: text.slice(open.from, to), end: next - 1, isClosed: true });
      open = undefined;
    }
    at = next;
  }
  if (open) fences.push({ ...open, body: text.slice(open.from), end: text.length, isClosed: false });
  return fences;
}

/** `body` as a block that nothing in it can close. */
export function fenced(body: string, info = ""): string {
  const longest = (body.match(/`{3,}/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const marks = "`".repeat(longest + 1);
  return `${marks}${info}\n${body.trimEnd()}\n${marks}`;
}
