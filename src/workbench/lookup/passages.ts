/** One line of a document, as a reader gives it. */
export interface DocumentLine {
  text: string;
  /** Its line in the file, or its page. */
  at: number;
  /** It starts a section of this name. */
  heading?: string;
}

export interface Passage {
  at: number;
  heading: string;
  text: string;
}

export interface DocumentText {
  passages: Passage[];
  /** Why some or all of it cannot be searched. */
  why?: string;
}

/** A passage ends at the first paragraph's end after this many characters, and in any case at the second number. */
const ENOUGH = 500;
const MOST = 1000;
/** A heading with less than this below it shares a passage with the next, as in a list of an option's spellings. */
const LEAST = 10;

/** Cuts a document into passages that a small model can afford five of. */
export function passagesOf(lines: Iterable<DocumentLine>): Passage[] {
  const passages: Passage[] = [];
  let heading = "";
  let open: Passage | undefined;
  /** The first passage under the last heading. */
  let opener: Passage | undefined;
  for (const line of lines) {
    const text = line.text.replace(/\s+/g, " ").trim();
    const size = open?.text.length ?? 0;
    const isShort = open !== undefined && open === opener && size < open.heading.length + LEAST;
    if (line.heading !== undefined) {
      heading = (isShort && heading !== line.heading ? `${heading}, ${line.heading}` : line.heading).slice(-200);
      if (open && isShort) open.heading = heading;
      else open = opener = undefined;
    }
    if (!/[\p{L}\p{N}]|^[^-=~^#*/_+|\s]/u.test(text)) {
      if (size >= ENOUGH) open = undefined;
      continue;
    }
    for (const [piece] of text.matchAll(new RegExp(`.{1,${MOST}}(?= |$)|.{1,${MOST}}`, "gu"))) {
      if (open && open.text.length + piece.length < MOST) open.text += `\n${piece}`;
      else {
        open = { at: line.at, heading, text: piece.trim() };
        opener ??= open;
        passages.push(open);
      }
    }
  }
  return passages;
}
