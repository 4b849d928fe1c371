import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { suggest } from "../../../shared/text/suggest.ts";
import { withEdits } from "./expanded.ts";
import { type Token, tokenize } from "./lexer.ts";
import { closerOf } from "./syntax.ts";
import { type Edit, type Part, placeOf, type Unit } from "./unit.ts";

interface Parameter {
  name: Token;
  /** What an override replaces: the `=` and the default, if there is one. */
  start: number;
  end: number;
  type: string[];
  hasStringDefault: boolean;
}

const NUMBER = /^-?(\d[\d_]*(\.\d+)?(e[+-]?\d+)?([munpf]?s)?|\d*'s?[bodh]?[\da-fxz_?]+)$/i;
const SCOPES = [/^(begin|function|task|class)$/, /^end(function|task|class)?$/] as const;

/**
 * The unit with the task's parameters as the top module's defaults. So every simulator gets the same values, of any
 * type. Their own options take only some literals, and Icarus passes over a misspelt name.
 */
export function withParameters(unit: Unit, { top, parameters }: Task): { unit: Unit; faults: Diagnostic[] } {
  const isTop = (tokens: Token[], at: number): boolean =>
    tokens[at]?.text === top && /^((macro)?module|program|automatic|static)$/.test(tokens[at - 1]?.text ?? "");
  const wanted = Object.entries(parameters);
  const part =
    wanted.length > 0 ? unit.parts.find(({ tokens }) => tokens.some((_, at) => isTop(tokens, at))) : undefined;
  if (!part) return { unit, faults: [] };
  const first = part.tokens.findIndex((_, at) => isTop(part.tokens, at));
  const declared = parametersFrom(part, first);

  const edits: Edit[] = [];
  const faults: Diagnostic[] = [];
  for (const [name, typed] of wanted) {
    const parameter = declared.find((each) => each.name.text === name);
    const text = parameter && literalOf(typed.trim(), parameter);
    const place = placeOf(unit, part, parameter?.name ?? (part.tokens[first] as Token));
    if (!parameter) {
      const hint =
        declared.length > 0
          ? suggest(
              name,
              declared.map((each) => each.name.text),
            )
          : "It has none, or only local ones.";
      faults.push(
        finding("unknown-parameter", `The task sets a parameter that ${top} does not have: '${name}'`, {
          ...place,
          hint,
        }),
      );
    } else if (!text) {
      const hint = "Give a number, a string or a constant expression, with no macro.";
      faults.push(
        finding("bad-parameter", `The task's value for ${name} is no expression: ${typed}`, { ...place, hint }),
      );
    } else edits.push({ part, start: parameter.start, end: parameter.end, text: ` = ${text} ` });
  }
  return { unit: withEdits(unit, edits), faults };
}

/** The parameters that an instance could set, of the module whose name is at `first`. */
function parametersFrom({ tokens }: Part, first: number): Parameter[] {
  const text = (at: number): string => tokens[at]?.text ?? "";
  const found: Parameter[] = [];
  /** Reads `a = 1, b = 2` up to its `;` or `)`, and returns where that is. */
  const readList = (from: number): number => {
    let [isLocal, type] = [false, [] as string[]];
    for (let at = from; ; at++) {
      const words: Token[] = [];
      let equals: number | undefined;
      for (; at < tokens.length && !/^[,;)]$/.test(text(at)); at++) {
        if (/^(parameter|localparam)$/.test(text(at))) [isLocal, type] = [text(at) === "localparam", []];
        else if (/^[([{]$/.test(text(at))) at = closerOf(tokens, at);
        else if (text(at) === "=") equals ??= at;
        else if (equals === undefined && tokens[at]?.kind === "word") words.push(tokens[at] as Token);
      }
      const name = words.pop();
      if (words.length > 0) type = words.map((word) => word.text);
      const end = tokens[at - 1]?.end ?? 0;
      const start = equals === undefined ? end : (tokens[equals]?.start ?? end);
      if (name && !isLocal)
        found.push({ name, start, end, type, hasStringDefault: tokens[(equals ?? -2) + 1]?.kind === "string" });
      if (text(at) !== ",") return at;
    }
  };

  let at = first + 1;
  while (text(at) === "import") while (at < tokens.length && text(at++) !== ";");
  if (text(at) === "#") at = readList(at + 2);
  for (let depth = 0; at < tokens.length && !/^end(module|program)$/.test(text(at)); at++) {
    if (/^(import|export|typedef)$/.test(text(at))) while (at < tokens.length && text(at) !== ";") at++;
    else if (SCOPES[0].test(text(at)) && !/^(extern|pure|with)$/.test(text(at - 1))) depth++;
    else if (SCOPES[1].test(text(at))) depth--;
    else if (text(at) === "parameter" && depth === 0) at = readList(at);
  }
  return found;
}

/** YAML takes the quotes off a string, so the declaration says what is one. Undefined if the text could be no value. */
function literalOf(typed: string, { type, hasStringDefault }: Parameter): string | undefined {
  if (/^"([^"\\\n]|\\.)*"$/.test(typed)) return typed;
  const isNumber = NUMBER.test(typed) || /^0x[\da-f_]+$/i.test(typed);
  if (type.includes("string") || (hasStringDefault && !isNumber)) return JSON.stringify(typed);
  if (/^(true|false)$/.test(typed)) return typed === "true" ? "1" : "0";
  if (/^(0x[\da-f_]+|\d[\d_]*)$/i.test(typed)) {
    // A literal with no size has 32 bits.
    const value = BigInt(typed.replaceAll("_", ""));
    return value < 2n ** 31n ? `${value}` : `${Math.max(32, value.toString(2).length)}'d${value}`;
  }
  const tokens = tokenize(`(${typed})`);
  const isOneExpression =
    tokens.length > 2 &&
    closerOf([...tokens, ...tokens], 0) === tokens.length - 1 &&
    !/[\n;]/.test(typed) &&
    tokens.every(({ kind, text }) => kind !== "comment" && kind !== "directive" && text !== '"');
  return isOneExpression ? typed : undefined;
}
