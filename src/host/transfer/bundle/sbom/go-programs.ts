import { posix } from "node:path";
import type { Job } from "../../../job.ts";
import { type Lock, packagesOf } from "../../../provision/lock/lock-file.ts";
import type { SetName } from "../../../provision/lock/requests.ts";
import { checkedPath } from "../../../provision/packages/store.ts";
import type { Extent } from "../extent.ts";
import { condaLicences } from "./conda-licences.ts";
import { readGoBuild } from "./go-build-info.ts";
import type { GoProgram } from "./go-modules.ts";

/** A conda set lies in /opt/SET in an image, and the engine's in engine/ in a bundle. */
const IN_CONDA_SET = /^(?:\/opt\/)?([a-z-]+)\/bin\/[^/]+$/;

/** The Go programs among some files, which are given by their places. */
export async function findGoPrograms(
  { home, progress }: Job,
  lock: Lock,
  files: Map<string, Extent>,
  zstd: string,
): Promise<GoProgram[]> {
  const programs: GoProgram[] = [];
  for (const [place, file] of files) {
    const build = readGoBuild(file);
    if (build === "unreadable") {
      progress({
        type: "notice",
        text: `The SBOM lacks the Go modules of ${place}, which is older than Go 1.18, or damaged.`,
      });
    } else if (build) {
      const set: SetName = `conda/${IN_CONDA_SET.exec(place)?.[1]}`;
      const pkg = packagesOf(lock, set).find(({ name }) => name === posix.basename(place));
      const owner = pkg && { pkg, texts: await condaLicences(await checkedPath(home, pkg), zstd) };
      programs.push({ place, build, owner });
    }
  }
  return programs;
}
