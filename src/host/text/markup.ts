import { printable } from "../../shared/text/printable.ts";

/** HTML or XML that is safe as it stands. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | Content[];

/** A template in which every value is text, unless it came from this same tag. Quote each attribute. */
export function markup(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...values.map(encode)));
}

function encode(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(encode).join("");
  if (content === false || content === undefined) return "";
  return String(content)
    .split(/\r?\n/)
    .map(printable)
    .join("\n")
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"'\n]/g, (char) => `&#${char.charCodeAt(0)};`);
}
