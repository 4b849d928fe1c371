import type { Token } from "./lexer.ts";

/** Just enough grammar to find where things end. Each function takes and returns indexes into the tokens. */

const BRACKETS = [new Set(["(", "[", "{"]), new Set([")", "]", "}"])] as const;
const BLOCKS = [
  new Set(["begin", "fork", "case", "casex", "casez", "randcase", "randsequence"]),
  new Set(["end", "join", "join_any", "join_none", "endcase", "endsequence"]),
] as const;
const HEADED = new Set(["for", "foreach", "while", "repeat", "wait"]);
const PREFIXES = /^(always(_comb|_ff|_latch)?|initial|final|forever|unique0?|priority)$/;
export const ASSERTS = /^(assert|assume)$/;

function matching(tokens: Token[], from: number, [opens, closes]: readonly [Set<string>, Set<string>]): number {
  let depth = 0;
  for (let at = from; at < tokens.length; at++) {
    const text = tokens[at]?.text ?? "";
    if (text === "fork" && /^(disable|wait)$/.test(tokens[at - 1]?.text ?? "")) continue;
    if (opens.has(text)) depth++;
    else if (closes.has(text) && --depth === 0) return at;
  }
  return tokens.length - 1;
}

/** The bracket that closes the one at `open`. */
export const closerOf = (tokens: Token[], open: number): number => matching(tokens, open, BRACKETS);

/** The first `text` from `from` on that is in no bracket, or else the bracket that closes the current one. */
export function nextOutside(tokens: Token[], from: number, text: string): number {
  for (let at = from; at < tokens.length; at++) {
    const here = tokens[at]?.text ?? "";
    if (here === text || BRACKETS[1].has(here)) return at;
    if (BRACKETS[0].has(here)) at = closerOf(tokens, at);
  }
  return tokens.length - 1;
}

/** The last token of the statement that starts at `start`. */
export function statementEnd(tokens: Token[], start: number): number {
  const text = (at: number): string => tokens[at]?.text ?? "";
  const afterHead = (at: number): number => closerOf(tokens, at) + 1;
  let at = start;
  while (at < tokens.length) {
    if (BLOCKS[0].has(text(at))) {
      const end = matching(tokens, at, BLOCKS);
      return text(end + 1) === ":" ? end + 2 : end;
    }
    if (text(at) === "if" || ASSERTS.test(text(at))) {
      let open = at + 1;
      while (open < tokens.length && text(open) !== "(") open++;
      const body = afterHead(open);
      const end = text(body) === "else" ? body - 1 : statementEnd(tokens, body);
      if (text(end + 1) !== "else" || (text(at) !== "if" && text(body) === ";")) return end;
      at = end + 2;
    } else if (text(at) === "do") return nextOutside(tokens, statementEnd(tokens, at + 1) + 1, ";");
    else if (PREFIXES.test(text(at))) at++;
    else if (HEADED.has(text(at)) && text(at + 1) === "(") at = afterHead(at + 1);
    else if (/^(@|##?)$/.test(text(at))) at = text(at + 1) === "(" ? afterHead(at + 1) : at + 2;
    else if (tokens[at]?.kind === "word" && text(at + 1) === ":") at += 2;
    else return nextOutside(tokens, at, ";");
  }
  return tokens.length - 1;
}

/** For each token, whether it is in code that runs during simulation, as opposed to elaboration. */
export function proceduralTokens(tokens: Token[]): Uint8Array {
  const inside = new Uint8Array(tokens.length);
  let routine = -1;
  for (let at = 0; at < tokens.length; at++) {
    const text = tokens[at]?.text ?? "";
    if (text === "function" || text === "task") routine = at;
    else if (/^end(function|task)$/.test(text) && routine >= 0) inside.fill(1, routine, at);
    else if (/^(always(_comb|_ff|_latch)?|initial|final|assert|assume)$/.test(text)) {
      const end = statementEnd(tokens, at);
      inside.fill(1, at, end + 1);
      at = Math.max(at, end);
    }
  }
  return inside;
}

/** For each token, whether a wait could be put there: it is in an initial block, or in a task that waits already. */
export function suspendableTokens(tokens: Token[]): Uint8Array {
  const inside = new Uint8Array(tokens.length);
  let [task, waits] = [-1, false];
  for (let at = 0; at < tokens.length; at++) {
    const text = tokens[at]?.text ?? "";
    if (text === "task") [task, waits] = [at, false];
    else if (/^(#|@|wait)$/.test(text)) waits ||= text !== "#" || tokens[at + 1]?.text !== "(";
    else if (text === "endtask" && task >= 0 && waits) inside.fill(1, task, at);
    else if (text === "initial") inside.fill(1, at, statementEnd(tokens, at));
  }
  return inside;
}

/** The tokens from `first` to `last`, on one line. */
export function textOf(tokens: Token[], first: number, last: number): string {
  return tokens
    .slice(first, last + 1)
    .map((token, at, all) => (at > 0 && all[at - 1]?.end !== token.start ? " " : "") + token.text)
    .join("");
}

/** It can be evaluated once more with no effect. */
export function isRepeatable(tokens: Token[]): boolean {
  const isCall = (at: number): boolean =>
    tokens[at]?.kind === "word" && tokens[at + 1]?.text === "(" && !/^(name|size|num)$/.test(tokens[at]?.text ?? "");
  return !tokens.some(({ text }, at) => isCall(at) || /^(\+\+|--|pop_\w+|\$(u?random|dist_|f).*)$/.test(text));
}
