import { readdir, readlink } from "node:fs/promises";
import { readText } from "../../../shared/system/files.ts";
import { isInside } from "../../../shared/system/inside.ts";
import type { Home } from "../../home.ts";
import { linkOfImage } from "./shared-images.ts";
import { engineFolderOf, type Version } from "./versions.ts";

/** A process, of any user, that runs a program or an image of a version. */
export interface VersionUse {
  version: Version;
  pid: number;
  uid: number;
}

/**
 * Each user has an engine of their own, so only the kernel knows. Anyone but root sees others' labs, and not their
 * programs.
 */
export async function usesOf(home: Home, versions: Version[]): Promise<VersionUse[]> {
  const { system } = home;
  if (!system) return [];
  const linksOf = ({ manifest }: Version) =>
    Promise.all(Object.values(manifest.build.images).map(({ digest }) => linkOfImage(system, digest)));
  const links = await Promise.all(versions.map(linksOf));
  const uses: VersionUse[] = [];
  for (const pid of (await readdir("/proc")).map(Number).filter((each) => each > 0 && each !== process.pid)) {
    const [program, mounts, status] = await Promise.all(
      [readlink(`/proc/${pid}/exe`), readText(`/proc/${pid}/mountinfo`), readText(`/proc/${pid}/status`)].map((read) =>
        read.catch(() => ""),
      ),
    );
    // Only a container has an image for its root.
    const root = /^\d+ \d+ \S+ \S+ \/ .*/m.exec(mounts ?? "")?.[0] ?? "";
    for (const [at, version] of versions.entries()) {
      // A conmon stays for a while after its command has ended. A container that still runs shows by its root.
      const runsProgram =
        !program?.endsWith("/conmon") &&
        [version.folder, engineFolderOf(home, version.manifest)].some((folder) => program && isInside(folder, program));
      if (runsProgram || links[at]?.some((link) => link && root.includes(link)))
        uses.push({ version, pid, uid: Number(/^Uid:\s+(\d+)/m.exec(status ?? "")?.[1]) });
    }
  }
  return uses;
}
