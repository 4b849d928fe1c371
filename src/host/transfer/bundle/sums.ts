import { splitHash } from "../../../shared/system/hash.ts";
import { Refusal } from "./problem.ts";

/** The hash of each file, by its path in the bundle. */
export type Sums = Map<string, string>;

/** As `sha256sum --check` reads them. */
export function formatSums(sums: Sums): string {
  const sorted = [...sums].sort(([a], [b]) => (a < b ? -1 : 1));
  return sorted.map(([path, hash]) => `${splitHash(hash).hex}  ${path}\n`).join("");
}

/** Takes only what `formatSums` writes, so that any change to the text is either refused or a change of meaning. */
export function parseSums(text: string, file: string): Sums {
  const damaged = (detail: string) => new Refusal([{ kind: "damaged", path: file, detail }]);
  const sums: Sums = new Map();
  const lines = text.split("\n");
  if (lines.pop() !== "" || lines.length === 0) throw damaged("it is cut short");
  for (const [index, line] of lines.entries()) {
    if (line.endsWith("\r")) throw damaged("its line ends were changed, as a copy in text mode does");
    const [, hex, path] = /^([0-9a-f]{64}) {2}([\w./-]+)$/.exec(line) ?? [];
    if (!path || sums.has(path)) throw damaged(`line ${index + 1} is not a hash and a new name`);
    if (path.split("/").some((name) => /^\.{0,2}$/.test(name))) {
      throw damaged(`the path ${path} could lead outside the bundle`);
    }
    sums.set(path, `sha256:${hex}`);
  }
  return sums;
}
