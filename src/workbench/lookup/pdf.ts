import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { IMAGE } from "../../shared/policy/image.ts";
import { grouped } from "../../shared/system/grouped.ts";
import { asRanges } from "../../shared/text/ranges.ts";
import { some } from "../../shared/text/some.ts";
import { type DocumentText, passagesOf } from "./passages.ts";

interface PdfPage {
  text: string;
  /** The bookmark that it starts under. */
  heading: string;
  hasPicture: boolean;
}

/** A numbered title, a name in capitals or an option, alone on its line. */
const HEADING = /^(\d+(\.\d+)+\.? +\p{L}[^.]{0,70}|[A-Z][A-Z_\d]{4,40}|--?[a-z][\w-]{0,40}( <.{1,30}>)?)$/u;
/** How many lines at a page's top and bottom may be a running head or foot, and on how many pages one must stand. */
const MARGIN = 4;
const REPEATS = 5;

export async function readPdf(file: string, signal?: AbortSignal): Promise<DocumentText> {
  const options = { signal, maxBuffer: 2 ** 28, timeout: 600_000, env: { PYTHONPATH: IMAGE.ownPython } };
  const command = ["-B", join(IMAGE.share, "read_pdf.py"), file];
  try {
    return pdfText(JSON.parse((await promisify(execFile)(IMAGE.python, command, options)).stdout));
  } catch (error) {
    signal?.throwIfAborted();
    const isLocked = /Incorrect password/.test(`${error}`);
    const why = isLocked ? "it needs a password. Save a copy with none." : "it is damaged, or is no PDF.";
    return { passages: [], why: `Not searched: ${why}` };
  }
}

export function pdfText(pages: PdfPage[]): DocumentText {
  const bodies = withoutRunningLines(pages.map(({ text }) => text.split(/\r\n?|\n/).map((line) => line.trim())));
  const passages = bodies.flatMap((body, index) => {
    const at = index + 1;
    const lines = body.flatMap((text) => [
      { text, at, heading: HEADING.test(text) ? text : undefined },
      // A PDF has no paragraphs, but a line that ends a sentence often ends one.
      ...(/[.。]$/.test(text) ? [{ text: "", at }] : []),
    ]);
    return passagesOf([{ text: "", at, heading: pages[index]?.heading }, ...lines]);
  });
  // A scanner may stamp a few words on each page.
  const scanned = bodies.flatMap((body, at) => (pages[at]?.hasPicture && body.join("").length < 20 ? at + 1 : []));
  if (passages.length === 0 || scanned.length === pages.length)
    return { passages, why: "Not searched: it has no text, as after a scan. Put it through OCR." };
  // The first page is a cover.
  if (scanned.every((page) => page === 1)) return { passages };
  const which = `${scanned.length > 1 ? "Pages" : "Page"} ${some(asRanges(scanned))}`;
  return { passages, why: `${which}: only a picture, which is not searched.` };
}

/** A line counts as running if it stands in the margins of a third of the pages, but for its numbers. */
function withoutRunningLines(pages: string[][]): string[][] {
  const formOf = (line: string): string => line.replace(/\d+/g, "0");
  const isInMargin = (_: string, at: number, { length }: string[]): boolean => at < MARGIN || at >= length - MARGIN;
  const seen = grouped(
    pages.flatMap((lines) => [...new Set(lines.filter(isInMargin).map(formOf))]),
    (form) => form,
  );
  const isRunning = (line: string): boolean =>
    (seen.get(formOf(line))?.length ?? 0) >= Math.max(REPEATS, pages.length / 3);
  return pages.map((lines) => lines.filter((line, at) => !(isInMargin(line, at, lines) && isRunning(line))));
}
