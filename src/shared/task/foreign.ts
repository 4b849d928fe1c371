import { dirname, join } from "node:path";
import { isFile, typedPath } from "./paths.ts";

/** A file that C or Python source brings in, and the folder in which it was found. */
export interface Brought {
  file: string;
  base: string;
}

function first(bases: string[], name: string): Brought[] {
  const base = bases.find((each) => isFile(typedPath(each, name)));
  return base === undefined ? [] : [{ file: typedPath(base, name), base }];
}

export function headersOf(file: string, text: string, searched: string[]): Brought[] {
  const names = [...text.matchAll(/^[ \t]*#[ \t]*include[ \t]*["<]([^/">\0\n][^">\0\n]*)/gm)];
  return names.flatMap(([, name = ""]) => first([dirname(file), ...searched], name));
}

const IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|(?:\\\r?\n|.)*)/gm;

/** The user's own modules that a Python file imports, with the packages round them. */
export function importsOf(file: string, text: string, searched: string[]): Brought[] {
  return [...text.matchAll(IMPORT)].flatMap(([, dots, from, listed = ""]) => {
    const names = listed.replace(/#.*|\bas\s+\w+/g, "").match(/\w[\w.]*/g) ?? [];
    const bases = dots ? [join(dirname(file), "../".repeat(dots.length - 1))] : [dirname(file), ...searched];
    const paths = [...(from ? [from] : []), ...names.map((name) => (from ? `${from}.${name}` : name))].flatMap(
      (dotted) => dotted.split(".").map((_, at, parts) => parts.slice(0, at + 1).join("/")),
    );
    const candidates = [...new Set(paths)].flatMap((path) => [`${path}.py`, `${path}/__init__.py`]);
    return [...candidates, ...(dots ? ["__init__.py"] : [])].flatMap((name) => first(bases, name));
  });
}
