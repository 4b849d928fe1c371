import { mkdir, readFile, rename, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { exists } from "../../../shared/system/files.ts";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import { type Home, sharedRoot } from "../../home.ts";
import type { Job } from "../../job.ts";
import { type Lock, packagesOf } from "../../provision/lock/lock-file.ts";
import { checkedPath } from "../../provision/packages/store.ts";
import { type Runner, runProgram } from "../../system/program.ts";
import { withScratch } from "../../system/scratch.ts";

/** Stands for the tools' folder in the files that name it, so that the folder can be moved or carried. */
const PLACEHOLDER = "/airlab-engine-tools".padEnd(64, "_");

/** runc alone finds its libraries by an absolute path. This is its program with `prefix`, a short path, put in. */
export async function runcAt(tools: string, prefix: string): Promise<Buffer> {
  const program = await readFile(join(tools, "bin/runc"), "latin1");
  return Buffer.from(program.replaceAll(PLACEHOLDER, prefix.padStart(PLACEHOLDER.length, "/")), "latin1");
}

/** The sets whose programs run outside containers: Podman with Compose, and Node with zstd. */
export const HOST_SETS = ["conda/engine", "conda/node"] as const;
type HostSet = (typeof HOST_SETS)[number];

export const toolsFolder = (home: Home): string => join(sharedRoot(home), "engine", "tools");

export function programsFolder(home: Home, lock: Lock, set: HostSet): string {
  const hashes = packagesOf(lock, set).map(({ hash }) => hash);
  return join(toolsFolder(home), shortHash(hashOf(hashes.join())));
}

/** Unpacks a set from the store into its folder, unless that has been done. */
export async function unpackPrograms(job: Job, lock: Lock, set: HostSet, run: Runner = runProgram): Promise<string> {
  const target = programsFolder(job.home, lock, set);
  if (await exists(target)) return target;
  await withScratch(job.home, async (scratch) => {
    const lines = ["@EXPLICIT"];
    for (const pkg of packagesOf(lock, set)) {
      await symlink(await checkedPath(job.home, pkg), join(scratch, pkg.file));
      // micromamba cannot read a file: URL with spaces or Japanese in it, and this name has neither.
      lines.push(`file:///proc/self/cwd/${pkg.file}`);
    }
    job.progress({ type: "step", text: set === "conda/engine" ? "Unpacking a private Podman" : "Unpacking Node" });
    await writeFile(join(scratch, "list.txt"), lines.join("\n"));
    const place = [
      "--root-prefix",
      join(scratch, "root"),
      "--prefix",
      join(scratch, "tools"),
      "--relocate-prefix",
      PLACEHOLDER,
    ];
    await run(["micromamba", "create", "--yes", "--quiet", "--offline", "--no-rc", ...place, "--file", "list.txt"], {
      cwd: scratch,
      env: { CONDA_PKGS_DIRS: join(scratch, "cache"), HOME: scratch },
      signal: job.signal,
      remedy: "Check that AIRLAB_HOME is on a Linux file system with room to spare.",
    });
    await mkdir(dirname(target), { recursive: true });
    await rename(join(scratch, "tools"), target);
  });
  return target;
}
