import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomically } from "../../../shared/system/files.ts";
import { hashOf, splitHash } from "../../../shared/system/hash.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { asset } from "../../assets.ts";
import { type Home, isState } from "../../home.ts";
import { linksOnWayTo, realPathOf } from "../../system/real-path.ts";
import type { Mount } from "../mounts/mount.ts";

/** A folder is known by its path, and by its inode, which it keeps when it is renamed. */
function marksOf(home: Home, folder: string): string[] {
  const names = [folder];
  try {
    const { dev, ino, birthtimeNs } = statSync(folder, { bigint: true });
    names.push(`${dev}:${ino}:${birthtimeNs}`);
  } catch {
    // What is gone is known by its path alone.
  }
  return names.map((name) => join(home.approved, "mounted", splitHash(hashOf(name)).hex));
}

/** The host's folders among these that a lab can write, and that are not yet on record as such. */
export function unmarked(home: Home, mounts: Mount[]): string[] {
  const folders = mounts.filter(({ writable }) => writable).map(({ source }) => realPathOf(source));
  return folders
    .filter((folder) => !isState(home, folder))
    .filter((folder) => !folders.some((outer) => outer !== folder && isInside(outer, folder)))
    .filter((folder) => !marksOf(home, folder).every((mark) => existsSync(mark)));
}

/** Puts on record, for good, that a lab could write these. */
export async function markMounted(home: Home, mounts: Mount[]): Promise<void> {
  for (const folder of unmarked(home, mounts)) {
    for (const mark of marksOf(home, folder)) await writeAtomically(mark, JSON.stringify({ format: 1, folder }), 0o600);
  }
}

/** A colleague's lab may have had such a folder, and that is on record only in the colleague's home. */
function isTeamFolder(real: string): boolean {
  try {
    const info = statSync(real);
    const isTeams = (info.mode & 0o2000) !== 0 || ![0, process.getgid?.()].includes(info.gid);
    // Whoever can write around airlab itself needs no settings.
    return info.isDirectory() && (info.mode & 0o1020) === 0o020 && isTeams && !isInside(real, realPathOf(asset()));
  } catch {
    return false;
  }
}

/** Tells which paths a lab may have had a hand in. It remembers its answers, so make one for each question. */
export class Exposure {
  readonly #of = new Map<string, string[]>();
  readonly #around = new Map<string, string | undefined>();

  constructor(private readonly home: Home) {}

  /**
   * The innermost folder that a lab has mounted, or else the outermost that a team can write, of those that hold this
   * path, which has no links.
   */
  around(real: string): string | undefined {
    if (!this.#around.has(real)) this.#around.set(real, this.#find(real));
    return this.#around.get(real);
  }

  /** The mounted folders whose lab could have written this file, or chosen where the path leads. */
  of(path: string): string[] {
    const known = this.#of.get(path);
    if (known) return known;
    const real = realPathOf(path);
    // A link may be gone by now, but the folder that held it is still on the way.
    const above =
      dirname(path) === path || (isState(this.home, real) && this.ofLinks(path).length === 0)
        ? []
        : this.of(dirname(path));
    const all = [...above, ...this.ofLinks(path), ...[this.around(real) ?? []].flat()];
    const found = [...new Set(all)].filter((outer) => !all.some((inner) => inner !== outer && isInside(outer, inner)));
    this.#of.set(path, found);
    return found;
  }

  /** The mounted folders that hold a link on the way to this path. */
  ofLinks(path: string): string[] {
    return linksOnWayTo(path).flatMap((link) => this.around(dirname(link)) ?? []);
  }

  #find(real: string): string | undefined {
    // A mount that holds airlab's state has it hidden.
    if (isState(this.home, real) && real !== realPathOf(this.home.root)) return undefined;
    if (marksOf(this.home, real).some((mark) => existsSync(mark))) return real;
    const outer = real === "/" ? undefined : this.around(dirname(real));
    return outer ?? (isTeamFolder(real) ? real : undefined);
  }
}
