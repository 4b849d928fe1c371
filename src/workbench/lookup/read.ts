import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { IMAGE } from "../../shared/policy/image.ts";
import { asRanges } from "../../shared/text/ranges.ts";
import { some } from "../../shared/text/some.ts";
import { htmlLines } from "./html-lines.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { proseLines, sourceLines } from "./plain-lines.ts";

export const ENDINGS = {
  pdf: ["pdf"],
  prose: ["md", "markdown", "rst", "adoc"],
  text: ["txt", "text"],
  html: ["html", "htm", "xhtml"],
  source: ["sv", "svh", "v", "vh", "sva", "svi", "vhd", "vhdl", "c", "cc", "cpp", "h", "hpp", "py", "tcl", "rdl"],
  /** These are named, since a user would expect them to be searched. */
  closed: ["doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "chm", "epub"],
};
type DocumentKind = keyof typeof ENDINGS;

export const kindOf = (file: string): DocumentKind =>
  (Object.keys(ENDINGS) as DocumentKind[]).find((kind) =>
    ENDINGS[kind].some((ending) => file.toLowerCase().endsWith(`.${ending}`)),
  ) ?? "text";

export interface DocumentText {
  passages: Passage[];
  /** Why some or all of it cannot be searched. */
  why?: string;
}

/** Why a file is not even opened. */
export function refusalOf(file: string, bytes: number): string | undefined {
  const kind = kindOf(file);
  if (kind === "closed") return "Not searched: airlab cannot read this kind. Save it as a PDF.";
  if (kind === "pdf" && !existsSync(IMAGE.ownPython))
    return "Not searched: this lab's lock has no PDF reader. Run `airlab setup`.";
  const most = kind === "pdf" ? 1024 : 16;
  return bytes > most * 2 ** 20 ? `Not searched: it is over ${most} MB. Split it.` : undefined;
}

export async function readDocument(file: string, bytes: Buffer, signal?: AbortSignal): Promise<DocumentText> {
  const kind = kindOf(file);
  if (kind === "pdf") return readPdf(file, signal);
  if (bytes.includes(0)) return { passages: [], why: "Not searched: it is not UTF-8 text. Save it as that." };
  const text = new TextDecoder().decode(bytes);
  const lines = kind === "html" ? htmlLines(text) : kind === "source" ? sourceLines(text) : proseLines(text);
  // One stray byte, as in an author's name, is not worth a word at every search.
  const isOther = /\uFFFD.?\uFFFD/.test(text);
  return { passages: passagesOf(lines), why: isOther ? "Only its ASCII is searched: save it as UTF-8." : undefined };
}

interface PdfPage {
  text: string;
  /** The bookmark that it falls under. */
  heading: string;
  hasPicture: boolean;
}

async function readPdf(file: string, signal?: AbortSignal): Promise<DocumentText> {
  const options = { signal, maxBuffer: 2 ** 28, timeout: 600_000, env: { PYTHONPATH: IMAGE.ownPython } };
  const said = await promisify(execFile)(IMAGE.python, ["-B", join(IMAGE.share, "read_pdf.py"), file], options).catch(
    (error: { stderr?: string }) => ({ stdout: "", stderr: error.stderr ?? "" }),
  );
  signal?.throwIfAborted();
  if (!said.stdout) {
    const why = /password/i.test(said.stderr)
      ? "it needs a password. Save a copy with none."
      : "it is damaged, or is no PDF.";
    return { passages: [], why: `Not searched: ${why}` };
  }
  const pages: PdfPage[] = JSON.parse(said.stdout);
  const passages = pages.flatMap(({ text, heading }, index) => {
    const at = index + 1;
    const lines = text.split(/\r\n?|\n/).flatMap((line) => [
      { text: line, at, heading: /^\d+(\.\d+)+\.? +\p{L}[^.]{0,70}$/u.test(line.trim()) ? line.trim() : undefined },
      // A PDF has no paragraphs, but a line that ends a sentence often ends one.
      ...(/[.。]\s*$/.test(line) ? [{ text: "", at }] : []),
    ]);
    return passagesOf([{ text: "", at, heading }, ...lines]);
  });
  // A scanner may stamp a few words on each page.
  const scanned = pages.flatMap(({ text, hasPicture }, index) =>
    hasPicture && text.trim().length < 20 ? index + 1 : [],
  );
  if (passages.length === 0 || scanned.length === pages.length)
    return { passages, why: "Not searched: it has no text, as after a scan. Put it through OCR." };
  const which = `${scanned.length > 1 ? "Pages" : "Page"} ${some(asRanges(scanned))}`;
  return { passages, why: scanned.length > 0 ? `${which}: only a picture, which is not searched.` : undefined };
}
