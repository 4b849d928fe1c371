import { existsSync } from "node:fs";
import { IMAGE } from "../../shared/policy/image.ts";
import { htmlLines } from "./html-lines.ts";
import { type DocumentText, passagesOf } from "./passages.ts";
import { readPdf } from "./pdf.ts";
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
