import { nextOutside } from "../source/syntax.ts";
import { applyEdits, type Edit, type Unit } from "../source/unit.ts";

/** The files to lint, by name: the sources' own text. */
export const plainTexts = (unit: Unit): Map<string, string> => applyEdits(unit, droppedDumps(unit));

/** A waveform that the sources ask for would slow every run. airlab records one when it is needed. */
export function droppedDumps({ parts }: Unit): Edit[] {
  return parts.flatMap((part) =>
    part.tokens.flatMap(({ text, start }, at) => {
      const last = text.startsWith("$dump") ? part.tokens[nextOutside(part.tokens, at, ";")] : undefined;
      return last?.text === ";" ? [{ part, start, end: last.end, text: "begin end " }] : [];
    }),
  );
}

/** Makes the top module dump every signal to `file`. */
export function dumpEdits({ parts }: Unit, top: string, file: string): Edit[] {
  return parts.flatMap((part) => {
    const name = part.tokens.findIndex(
      ({ text }, at) => text === top && /^(module|program|automatic)$/.test(part.tokens[at - 1]?.text ?? ""),
    );
    const end = name < 0 ? undefined : part.tokens.slice(name).find(({ text }) => /^end(module|program)$/.test(text));
    const text = ` initial begin $dumpfile("${file}"); $dumpvars; end `;
    return end ? [{ part, start: end.start, end: end.start, text }] : [];
  });
}
