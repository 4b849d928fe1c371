import { createHash } from "node:crypto";
import type { Place } from "../../../shared/check/result.ts";
import type { Token } from "./lexer.ts";
import { ASSERTS, closerOf, nextOutside, statementEnd, textOf } from "./syntax.ts";
import { type Edit, originOf, type Part, placeOf, type Unit } from "./unit.ts";

/** One small bug that could be put into the design. */
export interface Mutant {
  edit: Edit;
  token: Token;
  /** The signal that the changed statement assigns, or that the first statement under a changed condition does. */
  target?: string;
}

const SWAPS: Record<string, string> = {
  ...{ "+": "-", "-": "+", "*": "+", "&": "|", "|": "&", "^": "|", "&&": "||", "||": "&&", "<<": ">>", ">>": "<<" },
  ...{
    "==": "!=",
    "!=": "==",
    "===": "!==",
    "!==": "===",
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "!": "",
    "~": "",
  },
  ">>>": ">>",
};
const STATEMENT_START = /^(;|\)|:|begin|end|else|assign|default|always_comb|\*|endcase)$/;
const NOT_BEHAVIOUR = /^(parameter|localparam|typedef|genvar|import|timeunit|timeprecision)$/;

/** Every mutant of the design files, shuffled by the seed. */
export function findMutants(unit: Unit, seed: number): Mutant[] {
  const ranked = unit.parts.flatMap(mutantsIn).map((mutant) => {
    const { part, start, text } = mutant.edit;
    return { mutant, rank: createHash("sha256").update(`${seed} ${part.name} ${start} ${text}`).digest("hex") };
  });
  return ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1)).map(({ mutant }) => mutant);
}

function mutantsIn(part: Part): Mutant[] {
  const { tokens } = part;
  const mutants: Mutant[] = [];
  const text = (at: number): string => tokens[at]?.text ?? "";
  let waiting: Mutant[] = [];
  const add = (first: number, last: number, replacement: string): void => {
    const [token, end] = [tokens[first], tokens[last]?.end];
    if (!token || end === undefined || last < first || replacement === textOf(tokens, first, last)) return;
    const mutant = { edit: { part, start: token.start, end, text: replacement }, token };
    mutants.push(mutant);
    waiting.push(mutant);
  };
  const mutateExpression = (first: number, last: number): void => {
    for (let at = first; at <= last; at++) {
      const swap = Object.hasOwn(SWAPS, text(at)) ? SWAPS[text(at)] : undefined;
      const other = tokens[at]?.kind === "number" && !/^['{]$/.test(text(at + 1)) ? otherNumber(text(at)) : undefined;
      // A changed width or range seldom compiles, and says little when it does.
      if (text(at) === "[" && nextOutside(tokens, at + 1, ":") < closerOf(tokens, at)) at = closerOf(tokens, at);
      else if (swap !== undefined || other !== undefined) add(at, at, swap ?? other ?? "");
    }
  };

  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at];
    if (!token || originOf(part, token).role !== "design") continue;
    if (ASSERTS.test(token.text)) at = Math.max(at, statementEnd(tokens, at));
    else if (token.kind === "system" || token.text === "for") {
      if (text(at + 1) === "(") at = closerOf(tokens, at + 1);
    } else if (NOT_BEHAVIOUR.test(token.text)) at = Math.max(at, nextOutside(tokens, at, ";"));
    else if (token.text === "if" && text(at + 1) === "(") {
      const close = closerOf(tokens, at + 1);
      for (const forced of ["1'b0", "1'b1", `!(${textOf(tokens, at + 2, close - 1)})`]) add(at + 2, close - 1, forced);
      mutateExpression(at + 2, close - 1);
      at = close;
    } else if (token.kind === "word" || token.text === "{") {
      let operator = token.text === "{" ? closerOf(tokens, at) + 1 : at + 1;
      while (/^[[.]$/.test(text(operator)))
        operator = text(operator) === "." ? operator + 2 : closerOf(tokens, operator) + 1;
      const end = /^(<?=|[-+|&^]=)$/.test(text(operator)) ? nextOutside(tokens, operator, ";") : at;
      const isNet = [1, 6, 8].some((back) => text(at - back) === "wire");
      const isLabelled = text(at - 2) === ":" && text(at - 3) === "begin";
      if (text(end) !== ";" || !(STATEMENT_START.test(text(at - 1)) || isNet || isLabelled)) continue;
      const last = Math.min(end, nextOutside(tokens, operator, ",")) - 1;
      mutateExpression(operator + 1, last);
      const isConstant = last === operator + 1 && tokens[last]?.kind === "number";
      if (!isConstant)
        for (const value of [`~(${textOf(tokens, operator + 1, last)})`, "'0"]) add(operator + 1, last, value);
      if (text(operator) === "<=") add(operator + 1, last, textOf(tokens, at, operator - 1));
      for (const mutant of waiting) mutant.target = token.text;
      waiting = [];
      at = end;
    }
  }
  return mutants;
}

/** A number that differs in its lowest bit. */
function otherNumber(text: string): string | undefined {
  const [, head, digit] = /^(.*'.*|\d*)([\da-f])$/i.exec(text) ?? [];
  return digit === undefined ? undefined : head + (Number.parseInt(digit, 16) ^ 1).toString(16);
}

/** Where a mutant is, and the lines before and after it, with macros expanded. */
export function describeMutant(unit: Unit, { edit, token }: Mutant): Place & { diff: string } {
  const { text } = edit.part;
  const [from, to] = [text.lastIndexOf("\n", edit.start) + 1, text.indexOf("\n", edit.end)];
  const after = text.slice(from, edit.start) + edit.text + text.slice(edit.end, to);
  const signed = (sign: string, lines: string): string => lines.replace(/^[ \t]*/gm, `${sign} `).trimEnd();
  return { ...placeOf(unit, edit.part, token), diff: `${signed("-", text.slice(from, to))}\n${signed("+", after)}` };
}
