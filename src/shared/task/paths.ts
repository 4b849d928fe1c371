import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { badInput } from "../error.ts";
import { printable } from "../text/printable.ts";
import { suggest } from "../text/suggest.ts";

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    const info = statSync(path);
    return info.isFile() ? "file" : info.isDirectory() ? "folder" : undefined;
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => kindOf(path) === "file";
export const isFolder = (path: string): boolean => kindOf(path) === "folder";

/** A path as typed, perhaps with Windows separators, made absolute. */
export const typedPath = (base: string, typed: string): string => resolve(base, typed.replaceAll("\\", "/"));

/** The visible entries of a folder, in an order that no locale changes. */
export function entriesOf(folder: string): string[] {
  if (!isFolder(folder)) return [];
  const names = readdirSync(folder).filter((name) => !name.startsWith("."));
  return names.sort().map((name) => join(folder, name));
}

/** The files that a typed path means: itself, or those that match a * in its last part. */
export function filesAt(base: string, typed: string, where: string): string[] {
  const path = typedPath(base, typed);
  if (isFile(path)) return [path];
  const siblings = entriesOf(dirname(path)).filter(isFile);
  const parts = basename(path).normalize().split(/\*+/);
  const wildcard = new RegExp(`^${parts.map((part) => part.replace(/\W/g, "\\$&")).join(".*")}$`);
  const matches = siblings.filter((file) => wildcard.test(basename(file).normalize()));
  if (matches.length > 0) return matches;

  const names = siblings.slice(0, 50).map((file) => basename(file));
  let remedy = names.length > 0 ? suggest(basename(path), names) : "Check the path. It is relative to that file.";
  if (typed.includes(",")) remedy = "Write several files in brackets: [a.sv, b.sv].";
  if (isFolder(path)) remedy = `Name the files in the folder, such as "${typed.replace(/\/$/, "")}/*.sv".`;
  throw badInput(printable(`${where} names "${typed}", which is not a file.`), printable(remedy));
}

const MAX_ENTRIES = 20_000;
/** Marks a folder in which airlab wrote results. */
export const RESULTS_MARK = ".airlab-results";
const RESULT = /^(runs|results\.json|junit\.xml|report\.html|coverage\.(dat|info)|shard-\d+-of-\d+\.jsonl)$/;

/** Whether an entry of a folder is none of the user's own work. */
export function isGenerated(path: string): boolean {
  return (
    basename(path) === "node_modules" || (RESULT.test(basename(path)) && isFile(join(dirname(path), RESULTS_MARK)))
  );
}

/** Every visible file at or below a path, but for what earlier runs left. */
export function filesUnder(root: string): string[] {
  const paths = [root];
  const seen = new Set<string>();
  for (const path of paths) {
    if (!isFolder(path) || seen.has(realpathSync(path))) continue;
    seen.add(realpathSync(path));
    for (const entry of entriesOf(path)) if (!isGenerated(entry)) paths.push(entry);
    if (paths.length > MAX_ENTRIES) {
      throw badInput(
        `${printable(root)} has over ${MAX_ENTRIES} files.`,
        "Give the task and its data a smaller folder.",
      );
    }
  }
  return paths.filter(isFile);
}
