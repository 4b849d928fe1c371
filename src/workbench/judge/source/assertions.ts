import type { Token } from "./lexer.ts";
import { ASSERTS, closerOf, statementEnd } from "./syntax.ts";
import { type LineOrigin, originOf, type Part, type Unit } from "./unit.ts";

/** An assert or assume statement. The numbers are indexes into its part's tokens. */
export interface Assertion {
  part: Part;
  token: Token;
  origin: LineOrigin;
  name: string;
  concurrent: boolean;
  /** Its label, or else its keyword. */
  first: number;
  /** The brackets round what is asserted. */
  open: number;
  close: number;
  /** The `else` of its action block. */
  otherwise?: number;
  last: number;
}

/** Every assertion outside the libraries. */
export function findAssertions(unit: Unit): Assertion[] {
  return unit.parts.flatMap((part) => {
    const { tokens } = part;
    const text = (at: number): string => tokens[at]?.text ?? "";
    return tokens.flatMap((token, at): Assertion[] => {
      if (!ASSERTS.test(token.text)) return [];
      const origin = originOf(part, token);
      const open = [at + 1, at + 2, at + 3].find((next) => text(next) === "(");
      if (origin.role === "library" || open === undefined) return [];
      const close = closerOf(tokens, open);
      const last = statementEnd(tokens, at);
      const passEnd = text(close + 1) === "else" ? close : statementEnd(tokens, close + 1);
      const labelled = text(at - 1) === ":" && tokens[at - 2]?.kind === "word" && text(at - 2) !== "default";
      return [
        {
          part,
          token,
          origin,
          name: labelled ? text(at - 2) : `${origin.file}:${origin.line}`,
          concurrent: text(at + 1) === "property",
          first: labelled ? at - 2 : at,
          open,
          close,
          otherwise: passEnd < last ? passEnd + 1 : undefined,
          last,
        },
      ];
    });
  });
}

/** What each assertion asserts, with the named sequences and properties that it uses written out. */
export function assertionBodies(unit: Unit): (assertion: Assertion) => string[] {
  const declared = new Map<string, string[]>();
  for (const { tokens } of unit.parts) {
    let start = -1;
    tokens.forEach(({ text }, at) => {
      const declares = /^(sequence|property)$/.test(text) && !/^[(,]$/.test(tokens[at - 1]?.text ?? "");
      if (declares && tokens[at + 1]?.kind === "word") start = at;
      if (!/^end(sequence|property)$/.test(text) || start < 0) return;
      const [name = "", ...body] = tokens.slice(start + 1, at).map((token) => token.text);
      declared.set(name, [...(declared.get(name) ?? []), ...body]);
      start = -1;
    });
  }
  return ({ part, open, close }) => {
    let budget = 1000;
    const expand = (words: string[], inside: string[]): string[] =>
      words.flatMap((word) => {
        const body = declared.get(word);
        return body && !inside.includes(word) && budget-- > 0 ? ["(", ...expand(body, [...inside, word]), ")"] : [word];
      });
    return expand(
      part.tokens.slice(open + 1, close).map(({ text }) => text),
      [],
    );
  };
}

/** It is the whole body of an if, a case item or a process, so a statement after it would fall outside that. */
export function isSoleStatement({ part: { tokens }, first }: Assertion): boolean {
  return /^(\)|:|else|always\w*|initial)$/.test(tokens[first - 1]?.text ?? "") && tokens[first - 2]?.text !== "begin";
}
