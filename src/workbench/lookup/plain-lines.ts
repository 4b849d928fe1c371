import type { DocumentLine } from "./passages.ts";

const linesIn = (text: string): string[] => text.split(/\r\n?|\n/);

/** Markdown, reStructuredText, AsciiDoc, a manual page or a standard's text: each marks its headings in some way. */
export function proseLines(whole: string): DocumentLine[] {
  const lines = linesIn(whole);
  let isCode = false;
  return lines.flatMap((text, index): DocumentLine[] => {
    const [at, before, after] = [index + 1, lines[index - 1] ?? "", lines[index + 1] ?? ""];
    if (/^\s*(```|~~~\w)/.test(text)) {
      isCode = !isCode;
      return [];
    }
    const head = text.slice(0, 200);
    const marked = /^(?:#{1,6}|={1,6}|\.\. (?:option|describe)::) +(\S.*)/.exec(head)?.[1];
    const isUnderlined = /^\w/.test(text) && /^([-=~^*])\1{3,}\s*$/.test(after);
    const isNumbered = /^(\d+(\.\d+)+\.? +\p{L}.{0,70}|[A-Z][A-Z ]{3,40})$/u.test(head) && !before.trim();
    const heading = isCode ? undefined : (marked ?? (isUnderlined || isNumbered ? head : undefined));
    return [{ text, at, heading: heading?.trim() }];
  });
}

const DOCUMENTED =
  /^\s*\/\/ *(?:class|function|task|macro|variable|group|title|section|enum|port|typedef|type)\b *(?:-- *NODOCS *--|[:-]) *(\S.{0,100})/i;
const UNIT = /^\s*(?:virtual +)?(?:class|module|interface|package|program) +(?:automatic +)?(\w+)/;
const ROUTINE =
  /^\s*(?:(?:extern|virtual|pure|static|local|protected) +)*(?:function|task) [^(;]*?([\w:]+) *[(;]|^\s*`define +(\w+)/;
const COMMENT = /^\s*(\/\/|\/?\*)/;

/** Source code. A declaration's section starts at the comment above it. */
export function sourceLines(whole: string): DocumentLine[] {
  const lines = withoutLicence(linesIn(whole));
  const read: DocumentLine[] = lines.map((text, index) => ({
    text: text.replace(/^\s*\/\/+[|>]?|-- *NODOCS *--|@uvm-(ieee|accellera|contrib|compat).*/g, " "),
    at: index + 1,
  }));
  let unit = "";
  let start: DocumentLine | undefined;
  lines.forEach((text, index) => {
    const head = text.slice(0, 300);
    const named = (name: string): string => (!unit || name.includes(unit) ? name : `${unit} ${name}`);
    const documented = DOCUMENTED.exec(head)?.[1];
    if (COMMENT.test(head)) {
      if (!start || (documented && start.heading)) start = read[index];
      if (start && documented) start.heading = named(documented.trim());
    } else if (head.trim()) {
      unit = UNIT.exec(head)?.[1] ?? (/^\s*end(class|module|interface|package)\b/.test(head) ? "" : unit);
      const [, routine, macro] = ROUTINE.exec(head) ?? [];
      const name = UNIT.test(head) ? unit : (routine ?? macro);
      const first = start ?? read[index];
      if (name && first) first.heading = named(name);
      start = undefined;
    }
  });
  return read;
}

/** Each file has the same licence at its top, which is no answer to anything. */
function withoutLicence(lines: string[]): string[] {
  const top = lines.findIndex((text) => !COMMENT.test(text));
  const last = lines.slice(0, Math.max(top, 0)).findLastIndex((text) => /copyright|licen[sc]e|all rights/i.test(text));
  return lines.fill("", 0, last + 1);
}
