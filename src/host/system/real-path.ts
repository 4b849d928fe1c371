import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";

const MAX_LINKS = 40;

/** A path without links, as far as it exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
  }
}

/** Where each link lies that the kernel follows to reach a path. */
export function linksOnWayTo(path: string): string[] {
  const links: string[] = [];
  const left = resolve(path).split("/");
  for (let at = "/"; left.length > 0 && links.length < MAX_LINKS; ) {
    const next = join(at, left.shift() ?? "");
    const target = linkAt(next);
    if (target === undefined) at = next;
    else {
      links.push(next);
      left.unshift(...target.split("/"));
      if (isAbsolute(target)) at = "/";
    }
  }
  return links;
}

function linkAt(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
