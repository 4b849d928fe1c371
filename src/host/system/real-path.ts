import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** A path without links, as far as it exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
  }
}
