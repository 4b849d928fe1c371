import type { BigIntStats } from "node:fs";
import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { isInside } from "../../../shared/system/inside.ts";
import type { ContextFile } from "../../system/tar-stream.ts";

/** A folder or one file, as far as that can be told without reading content. */
export interface SupplyTree {
  /** In an order that no locale or file system changes. Undefined for one file. */
  entries?: ContextFile[];
  /** Changes whenever content may have. */
  stamp: string;
  /** When anything in it last changed, in milliseconds since 1970. */
  changed: number;
  bytes: number;
}

const MAX_ENTRIES = 500_000;
/** What version control and file managers leave, and change by themselves. */
const LITTER = /^(\.git|\.svn|\.hg|\.DS_Store|\._.*|Thumbs\.db)$/;

/** Synchronous, because a promise for each file makes a large tree several times slower. */
export function readTree(source: string, exclude: string[]): SupplyTree {
  const root = realpathSync(source);
  const stamps: string[] = [];
  const entries: ContextFile[] = [];
  const tree = { changed: 0, bytes: 0 };
  const note = (path: string, { ino, mode, size, mtimeNs, ctimeNs, ctimeMs }: BigIntStats) => {
    stamps.push([path, ino, mode, size, mtimeNs, ctimeNs].join());
    tree.changed = Math.max(tree.changed, Number(ctimeMs));
    tree.bytes += Number(size);
  };
  const refuse = (path: string, why: string, fix: string) =>
    badInput(`${join(source, path)} ${why}.`, `${fix}, or list it under exclude in lab.yaml.`);

  function walk(folder: string): void {
    for (const name of readdirSync(join(root, folder)).sort()) {
      const path = folder ? `${folder}/${name}` : name;
      if (LITTER.test(name) || exclude.includes(path)) continue;
      if (entries.length >= MAX_ENTRIES) throw refuse(folder, "takes the count past 500,000 files", "Remove it");
      const file = join(root, path);
      const info = lstatSync(file, { bigint: true, throwIfNoEntry: false });
      if (!info) throw refuse(path, "has a name that is not UTF-8, or has just gone", "Rename it");
      if (info.isDirectory()) {
        // A folder's own times change with its litter.
        stamps.push(path);
        entries.push({ path, hash: "" });
        walk(path);
        continue;
      }
      note(path, info);
      if (info.isFile()) {
        entries.push({ path, hash: "", executable: (info.mode & 0o100n) !== 0n, content: async () => file });
      } else if (info.isSymbolicLink()) {
        const link = linkInside(file, [root, source]);
        if (link === undefined) throw refuse(path, "is a link to outside the folder", "Copy in what it points at");
        entries.push({ path, hash: "", link });
      } else throw refuse(path, "is a socket, pipe or device", "Remove it");
    }
  }

  const info = statSync(root, { bigint: true });
  if (info.isDirectory()) walk("");
  else if (info.isFile()) note("", info);
  else throw badInput(`${source} is neither a folder nor a file.`, "Check `from` in lab.yaml.");
  return { ...tree, entries: info.isDirectory() ? entries : undefined, stamp: hashOf(stamps.join("\0")) };
}

/** A link's target as a relative path, if it lies in the folder under either of its names. */
function linkInside(file: string, names: [real: string, typed: string]): string | undefined {
  const target = resolve(dirname(file), readlinkSync(file));
  const root = names.find((name) => isInside(name, target));
  return root === undefined ? undefined : relative(dirname(file), join(names[0], relative(root, target))) || ".";
}
