export type Variables = Record<string, string>;

/** Compose's `${NAME}`, `${NAME:-default}` and `$$`. A variable's value is never read as syntax. */
export function interpolate(text: string, variables: Variables): string {
  let result = "";
  for (let at = 0; at < text.length; ) {
    const open = text.startsWith("${", at) ? /^(\w+)(?::?-)?/.exec(text.slice(at + 2)) : null;
    if (!open) {
      result += text[at];
      at += text.startsWith("$$", at) ? 2 : 1;
      continue;
    }
    const start = at + 2 + open[0].length;
    const end = closingBrace(text, start);
    const name = open[1] ?? "";
    result += (Object.hasOwn(variables, name) && variables[name]) || interpolate(text.slice(start, end), variables);
    at = end + 1;
  }
  return result;
}

function closingBrace(text: string, from: number): number {
  let depth = 1;
  for (let at = from; at < text.length; at++) {
    depth += text[at] === "{" ? 1 : text[at] === "}" ? -1 : 0;
    if (depth === 0) return at;
  }
  return text.length;
}
