import { Parser } from "htmlparser2";
import type { DocumentLine } from "./passages.ts";

const BLOCK = /^(p|div|li|tr|dd|pre|table|ul|ol|dl|section|blockquote|title)$/;
const HEADING = /^(h[1-6]|dt)$/;
const UNSEEN = /^(script|style|nav|head|footer|noscript|svg|template|button|form)$/;
/** What generators put round every page. */
const FURNITURE = /^(navigation|search|contentinfo|menu|footer|sidebar|sphinxsidebar|headerlink|CToolTip|Summary)$/i;

/** The text that a browser would show, with the line at which each piece stands in the file. */
export function htmlLines(html: string): DocumentLine[] {
  const lines: DocumentLine[] = [];
  const open: string[] = [];
  let hiddenFrom: number | undefined;
  let [at, counted, text, start] = [1, 0, "", 1];
  const end = (isHeading = false): void => {
    const heading = isHeading ? text.replace(/\s+/g, " ").trim().slice(0, 200) : "";
    if (text.trim()) lines.push({ text, at: start, ...(heading && { heading }) });
    text = "";
  };
  const boundary = (name: string, isEnd: boolean): void => {
    if (/^t[dh]$/.test(name)) text += " ";
    if (!BLOCK.test(name) && !HEADING.test(name) && name !== "br") return;
    end(isEnd && HEADING.test(name));
    if (name !== "br") lines.push({ text: "", at });
  };
  let inPre = 0;
  const parser: Parser = new Parser({
    onopentag(name, { role = "", id = "", class: classes = "" }) {
      const isHidden =
        UNSEEN.test(name) ||
        (name !== "section" && [role, id, ...classes.split(" ")].some((word) => FURNITURE.test(word)));
      if (isHidden) hiddenFrom ??= open.length;
      open.push(name);
      if (name === "pre") inPre++;
      if (hiddenFrom === undefined) boundary(name, false);
    },
    onclosetag(name) {
      open.pop();
      if (name === "pre") inPre--;
      if (hiddenFrom === undefined) boundary(name, true);
      else if (hiddenFrom === open.length) hiddenFrom = undefined;
    },
    ontext(piece) {
      if (hiddenFrom !== undefined) return;
      for (; counted < parser.startIndex; counted++) if (html[counted] === "\n") at++;
      for (const [index, part] of piece.split("\n").entries()) {
        if (index > 0 && inPre > 0) end();
        if (!text.trim()) start = at + index;
        text += index > 0 ? ` ${part}` : part;
      }
    },
  });
  parser.end(html);
  end();
  return lines;
}
