import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { badInput } from "../error.ts";
import { printable } from "../text/printable.ts";
import type { TaskTrail } from "./naming.ts";
import { filesAt, isFile, isFolder, typedPath } from "./paths.ts";

export interface Sources {
  files: string[];
  include: string[];
  defines: string[];
}

const isFileList = (path: string): boolean => /\.(f|flist|lst)$/i.test(path);

/** Expands typed paths, and the .f file lists among them, into absolute paths and options. */
export function expandSources(
  folder: string,
  typed: string[],
  where: string,
  by: string[] = [],
  trail?: TaskTrail,
): Sources {
  const found: Sources = { files: [], include: [], defines: [] };
  const seen = new Set<string>();

  const readList = (list: string): void => {
    if (seen.has(list)) return;
    seen.add(list);
    const name = printable(list);
    const text = new TextDecoder().decode(readFileSync(list));
    if (text.includes("\0")) throw badInput(`${name} is not UTF-8 text.`, "Save it as UTF-8, not UTF-16.");
    // Tools disagree on where a list's paths start, so try the list's folder and then the task's.
    const baseOf = (word: string, exists: (path: string) => boolean): string =>
      [dirname(list), folder].find((base) => exists(typedPath(base, word))) ?? dirname(list);
    const words = wordsOf(text, (line) => isFile(typedPath(baseOf(line, isFile), line)));
    // An empty list of assertions would turn their stages off, and so give a pass.
    if (words.length === 0) throw badInput(`${name} is an empty file list.`, "Write it again, or leave it out.");

    for (let word = words.shift(); word !== undefined; word = words.shift()) {
      if (/\$[{(]?\w/.test(word) && !word.startsWith("+define+")) {
        throw badInput(`${name} uses a variable in "${printable(word)}".`, "Write the path relative to the list.");
      }
      // A define can name a file, which is then sought from the task's folder.
      if (/^(\+define\+|-D)/.test(word)) trail?.named({ path: folder, by: [list], isFolder: true });
      const [, option, ...values] = word.split("+");
      if (word.startsWith("+") && option === "define") found.defines.push(...values.filter(Boolean));
      else if (word.startsWith("+incdir+") || word.startsWith("-I")) {
        const folders = word.startsWith("-I") ? [word.slice(2)] : values.filter(Boolean);
        for (const path of folders.map((each) => typedPath(baseOf(each, isFolder), each))) {
          trail?.named({ path, by: [list], isFolder: true });
          found.include.push(path);
        }
      } else if (word.startsWith("-D")) found.defines.push(word.slice(2));
      else if (word === "-f" || word === "-F") {
        const next = words.shift() ?? "";
        for (const file of filesAt(baseOf(next, isFile), next, list)) add(file, [list], true);
      } else if (!/^[-+]/.test(word)) for (const file of filesAt(baseOf(word, isFile), word, list)) add(file, [list]);
      else if (!/^(-v|-sv|-sverilog|\+libext\+.*)$/.test(word)) {
        const remedy = "A file list can hold paths, +incdir+, +define+, -f, -F and -v.";
        throw badInput(`${name} has the option "${printable(word)}".`, remedy);
      }
    }
  };
  const add = (file: string, namers: string[], isList = isFileList(file)): void => {
    trail?.named({ path: file, by: namers });
    if (isList) readList(file);
    else found.files.push(file);
  };

  for (const path of typed) for (const file of filesAt(folder, path, where)) add(file, by);
  return found;
}

/** Words without comments. A line that is the path of a file is one word, even with spaces in it. */
function wordsOf(text: string, isPath: (line: string) => boolean): string[] {
  return text
    .replace(/(^|\s)\/\*[\s\S]*?\*\//g, "$1")
    .split(/[\r\n]+/)
    .map((line) => line.replace(/(^|\s)(\/\/|#).*/, "").trim())
    .flatMap((line) => (isPath(line) ? [line] : (line.match(/(?:"[^"]*"|\S)+/g) ?? [])))
    .map((word) => (/^(\+define\+|-D)/.test(word) ? word : word.replaceAll('"', "")));
}
