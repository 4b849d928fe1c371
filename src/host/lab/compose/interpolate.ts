import { badInput } from "../../../shared/error.ts";
import { printable } from "../../../shared/text/printable.ts";

export type Variables = Record<string, string>;

const REFERENCE = /\$(?:(\$)|([A-Za-z_]\w*)|\{(?:([A-Za-z_]\w*)(?:(:?)([-?+])|(?=\})))?)/g;

/**
 * Compose's `$NAME`, `${NAME}`, `$$`, and `${NAME-text}`, `${NAME?text}` and `${NAME+text}`, each with or without a
 * colon. A variable's value is never read as syntax.
 */
export function interpolate(text: string, variables: Variables): string {
  const lookUp = (name: string) => (Object.hasOwn(variables, name) ? variables[name] : undefined);
  const reference = new RegExp(REFERENCE);
  let [result, at] = ["", 0];
  for (let found = reference.exec(text); found; found = reference.exec(text)) {
    const [, dollar, bare, name, colon, operator] = found;
    result += text.slice(at, found.index);
    at = reference.lastIndex;
    if (dollar || bare) {
      result += dollar ?? lookUp(bare ?? "") ?? "";
      continue;
    }
    const end = closingBrace(text, at);
    if (!name || end < 0) {
      throw badInput(
        `Compose cannot read the variable in "${printable(text)}".`,
        "Write $NAME, or $$ for a dollar sign.",
      );
    }
    const value = lookUp(name);
    const isSet = colon ? Boolean(value) : value !== undefined;
    const other = (): string => interpolate(text.slice(at, end), variables);
    if (operator === "?" && !isSet) {
      throw badInput(
        printable(`compose.yaml needs the variable ${name}. ${other()}`.trim()),
        "Set it in the shell, or in .env.",
      );
    }
    result += operator === "+" ? (isSet ? other() : "") : isSet ? value : other();
    at = reference.lastIndex = end + 1;
  }
  return result + text.slice(at);
}

/** The names of the variables that a text may use. */
export function namesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].flatMap(([, , bare, name]) => bare ?? name ?? []);
}

function closingBrace(text: string, from: number): number {
  let depth = 1;
  for (let at = from; at < text.length; at++) {
    depth += text[at] === "{" ? 1 : text[at] === "}" ? -1 : 0;
    if (depth === 0) return at;
  }
  return -1;
}
