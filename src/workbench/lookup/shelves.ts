import { join, relative } from "node:path";
import { badInput } from "../../shared/error.ts";
import { IMAGE } from "../../shared/policy/image.ts";
import { entriesOf, isFile, isFolder } from "../../shared/task/paths.ts";
import { visibleFiles } from "../agent/visible-files.ts";
import { installedLibraries } from "../judge/libraries.ts";
import { ENDINGS } from "./read.ts";

const MAX_FILES = 20_000;
const globsOf = (...endings: string[][]): string[] => endings.flat().map((ending) => `*.${ending}`);

async function documentsAt(path: string): Promise<string[]> {
  if (isFile(path)) return [path];
  return isFolder(path)
    ? visibleFiles(path, [...globsOf(...Object.values(ENDINGS)), "README"], { withIgnored: true })
    : [];
}

/** Elsewhere than in a folder for documents, text and HTML are mostly what tools wrote. */
async function projectDocuments(root: string): Promise<string[]> {
  const { pdf, prose, text, html, closed } = ENDINGS;
  const files = await visibleFiles(root, globsOf(pdf, prose, text, html, closed));
  const isSure = new RegExp(`\\.(${[...pdf, ...prose].join("|")})$|(^|/)(docs?|documentation|specs?|manuals?)/`, "i");
  return files.filter((file) => isSure.test(relative(root, file)));
}

/** The files to search. Of two with the same content, the first is the one that a hit names. */
export async function documentsFor(project: string, within: string[]): Promise<string[]> {
  const missing = within.find((path) => !isFile(path) && !isFolder(path));
  if (missing) throw badInput(`${missing} does not exist in the lab.`, "Name a file or a folder of the project.");
  const shelves = [
    ...entriesOf(IMAGE.references),
    ...installedLibraries().map(({ folder }) => folder),
    IMAGE.manuals,
    join(IMAGE.share, "manual"),
  ];
  const found = within.length > 0 ? within.map(documentsAt) : [projectDocuments(project), ...shelves.map(documentsAt)];
  const files = [...new Set((await Promise.all(found)).flat())];
  if (files.length <= MAX_FILES) return files;
  throw badInput(
    `There are ${files.length} documents, and the most is ${MAX_FILES}.`,
    "Name fewer under `references`, or search one folder with --in.",
  );
}
