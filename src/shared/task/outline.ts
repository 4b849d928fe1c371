import { readFileSync } from "node:fs";

/** What a source declares and names, by its text alone. It errs on the side of naming too much. */
export interface Outline {
  declares: { kind: string; name: string; hasPorts: boolean }[];
  /** The words that stand where a module, an interface or a package could. */
  uses: Set<string>;
  includes: string[];
  /** The text without comments. */
  code: string;
}

const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\[\s\S])*"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const DECLARATION =
  /(?<![\w$`]|(?:\b(?:virtual|extern)|[(,])\s{0,80})(module|macromodule|interface|program|package|primitive|checker)\s+(?:(?:automatic|static)\s+)?(?!class\b)([A-Za-z_][\w$]*)/g;
const USE =
  /(?<![\w$`.']|\b(?:begin|fork|end\w*) {0,8}: {0,8})[A-Za-z_][\w$]*(?=\s*(?:#|::|\.\w+\s+\w)|\s+[A-Za-z_\\`])/g;

export function outlineOf(text: string): Outline {
  const code = text.replace(STRING_OR_COMMENT, (found) => (found.startsWith('"') ? found : " "));
  const bare = code.replace(STRING_OR_COMMENT, '""');
  const declares = [...bare.matchAll(DECLARATION)].map(({ 0: whole, 1: kind = "", 2: name = "", index }) => ({
    kind,
    name,
    hasPorts: hasPortsAt(bare, index + whole.length),
  }));
  const macros = bare.match(/`define\s+\w+(?:\\\r?\n|.)*/g) ?? [];
  const uses = new Set([...(bare.match(USE) ?? []), ...macros.flatMap((body) => body.split(/[^\w$]+/).slice(3))]);
  for (const { name } of declares) uses.delete(name);
  return { declares, uses, code, includes: [...code.matchAll(/`include\s*"([^"\n]+)"/g)].map(([, name = ""]) => name) };
}

export const outlineOfFile = (file: string): Outline => outlineOf(readFileSync(file, "utf8"));

function hasPortsAt(text: string, from: number): boolean {
  const [head = ""] = text
    .slice(from, from + 20_000)
    .replace(/\bimport\b[^;]*;/g, "")
    .split(";");
  let rest = head.trim();
  if (rest.startsWith("#")) {
    let depth = 0;
    const end = [...rest].findIndex((char) => (char === "(" && ++depth < 0) || (char === ")" && --depth === 0));
    rest = [...rest].slice(end + 1).join("");
  }
  return /^\s*\(\s*[^\s)]/.test(rest);
}
