import { grouped } from "../../../../shared/system/grouped.ts";
import { digestOf } from "../cache.ts";

const FILES_PER_GROUP = 40;
const BYTES_PER_GROUP = 2 ** 20;
/** A package whose classes come to more C++ than this is a library, such as UVM. */
const LIBRARY_BYTES = 4 * 2 ** 20;
/** For this much, a compiler takes a little over 1 GB. */
const BYTES_PER_LIBRARY_GROUP = 2 * 2 ** 20;

type Source = [name: string, content: Buffer];

const sizeOf = (sources: Source[]): number => sources.reduce((sum, [, { length }]) => sum + length, 0);

/**
 * The files that each call of the compiler gets. Every call instantiates the same templates anew, which for UVM takes
 * as long as a small group's own code. So a library, which an edit leaves alone, goes in a few large groups.
 */
export function groupsOf(sources: Map<string, Buffer>): string[][] {
  // Verilator writes the :: after a package's name as __03a__03a.
  const packages = grouped(sources, ([name]) => /^(.*?)__03a__03a/.exec(name)?.[1] ?? "");
  const libraries = [...packages].flatMap(([name, own]) => (name && sizeOf(own) > LIBRARY_BYTES ? [own] : []));
  const rest = [...packages.values()].filter((own) => !libraries.includes(own)).flat();
  return [
    ...libraries.flatMap((own) => spread(own, sizeOf(own) / BYTES_PER_LIBRARY_GROUP)),
    ...spread(rest, Math.max(rest.length / FILES_PER_GROUP, sizeOf(rest) / BYTES_PER_GROUP)),
  ];
}

/** A file's group depends on its name alone, so a new file does not move the others. */
function spread(sources: Source[], atLeast: number): string[][] {
  const count = 2 ** Math.ceil(Math.log2(Math.max(1, atLeast)));
  const groups: string[][] = Array.from({ length: count }, () => []);
  for (const [name] of sources) groups[Number.parseInt(digestOf(name).slice(0, 6), 16) % count]?.push(name);
  return groups.filter((group) => group.length > 0);
}
