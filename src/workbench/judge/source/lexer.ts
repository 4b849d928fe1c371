export interface Token {
  kind: "comment" | "string" | "number" | "system" | "directive" | "word" | "symbol";
  text: string;
  start: number;
  end: number;
  /** Counted from 1, in the text that was read. */
  line: number;
}

// Attributes count as comments. A string that never ends leaves a lone quote, which the guard refuses.
const KINDS = {
  comment: /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\(\*\s*[A-Za-z_\\][\s\S]*?(?:\*\)|$)/,
  string: /"""[\s\S]*?"""|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"/,
  number:
    /(?:\d[\d_]*[ \t]*)?'[sS]?(?:[bB][ \t]*[01xXzZ?_]+|[oO][ \t]*[0-7xXzZ?_]+|[dD][ \t]*[\dxXzZ?_]+|[hH][ \t]*[\da-fA-FxXzZ?_]+)|'[01xXzZ]|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][+-]?\d+)?(?:step|[munpf]?s)?/,
  system: /\$[\w$]+/,
  directive: /`\w*/,
  word: /[A-Za-z_][\w$]*|\\[!-~]+/,
  symbol:
    /\|[-=]>|<<<=?|>>>=?|[=!]==|[=!]=\?|<<=?|>>=?|->>?|##|::|&&|\|\||\+\+|--|\*\*|[+-]:|~[&|^]|\^~|[-+*/%&|^<>=!]=|\S/,
};
const NAMES = Object.keys(KINDS) as Token["kind"][];
const ANY = new RegExp(NAMES.map((name) => `(${KINDS[name].source})`).join("|"), "g");

/** Splits SystemVerilog into tokens. Only white space is dropped. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let line = 1;
  let newline = text.indexOf("\n");
  for (const match of text.matchAll(ANY)) {
    for (; newline >= 0 && newline < match.index; newline = text.indexOf("\n", newline + 1)) line++;
    const kind = NAMES.find((_, group) => match[group + 1] !== undefined) ?? "symbol";
    tokens.push({ kind, text: match[0], start: match.index, end: match.index + match[0].length, line });
  }
  return tokens;
}
