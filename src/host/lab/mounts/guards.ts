import { lstatSync } from "node:fs";
import { open, readlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { realPathOf } from "../../system/real-path.ts";
import type { Box } from "../engine/box.ts";
import type { Mount } from "./mount.ts";

/** Opens a path without reading it. Node has no name for it. */
const O_PATH = 0o10000000;

/** A part of a writable mount, mounted again over itself. */
export interface Guard extends Mount {
  /** Of the source when it was chosen. */
  inode: string;
}

/**
 * Makes `paths` read-only inside a writable mount. Each folder above one is mounted too, since the lab could otherwise
 * rename that folder and make another. A link is never mounted: the engine would follow it on the host.
 */
export function guardsOf(mount: Mount, paths: string[]): Guard[] {
  const root = realPathOf(mount.source);
  const inodeOf = (path: string) => {
    const info = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    return info?.isFile() || info?.isDirectory() ? String(info.ino) : undefined;
  };
  const inside = [...new Set(paths.map(realPathOf))].filter((path) => path !== root && isInside(root, path));
  const found = inside.filter((path) => isReadable(() => inodeOf(path)));
  const readOnly = found.filter((path) => !found.some((outer) => outer !== path && isInside(outer, path)));
  const guard = (source: string, writable: boolean): Guard => ({
    ...{ service: mount.service, source, target: join(mount.target, relative(root, source)), writable },
    inode: inodeOf(source) ?? "",
  });
  return [
    ...foldersAbove(root, readOnly).map((folder) => guard(folder, true)),
    ...readOnly.map((path) => guard(path, false)),
  ];
}

function foldersAbove(root: string, paths: string[]): string[] {
  const folders = new Set<string>();
  for (const path of paths) for (let at = dirname(path); at !== root; at = dirname(at)) folders.add(at);
  return [...folders].sort();
}

/** What this user cannot reach, the lab cannot either. */
function isReadable(read: () => unknown): boolean {
  try {
    return read() !== undefined;
  } catch {
    return false;
  }
}

/** Whether a mount shows only what one of `outers` shows already, in the same place. */
export function isWithinAny({ service, source, target, writable }: Mount, outers: Mount[]): boolean {
  return outers.some(
    (outer) =>
      outer.service === service &&
      (outer.writable || !writable) &&
      isInside(outer.target, target) &&
      realPathOf(source) === join(realPathOf(outer.source), relative(outer.target, target)),
  );
}

/** A mount whose source has no link in its path, with the file that is there now. */
export async function pinned(mount: Mount): Promise<Guard> {
  const handle = await open(mount.source, O_PATH);
  try {
    if ((await readlink(`/proc/self/fd/${handle.fd}`)) !== mount.source) throw replaced(mount);
    return { ...mount, inode: String((await handle.stat({ bigint: true })).ino) };
  } finally {
    await handle.close();
  }
}

const replaced = ({ source }: Mount) =>
  new AirlabError(`${source} was replaced while the lab started.`, "Run this again.");

/** Another lab on the same folder could put a link in a mount's place just before the engine mounts it. */
export async function requireSameFiles(workbench: Box, guards: Guard[], isForeign = false): Promise<void> {
  const own = guards.filter(({ service }) => service === "workbench");
  if (own.length === 0) return;
  const { stdout, exitCode } = await workbench.run(["stat", "--format=%i", ...own.map(({ target }) => target)], {
    timeoutMs: 60_000,
  });
  // The user's own image may have no stat.
  if (isForeign && exitCode > 1) return;
  const inodes = stdout.split("\n");
  const swapped = own.find(({ inode }, at) => inodes[at] !== inode);
  if (swapped) throw replaced(swapped);
}
