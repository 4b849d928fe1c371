import { mkdir, readFile, rename, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { AirlabError } from "../error.ts";
import type { Home } from "../home.ts";
import type { Job } from "../job.ts";
import { type Lock, packagesOf } from "../lock/lock-file.ts";
import { checkedPath } from "../store/store.ts";
import { exists } from "../system/files.ts";
import { hashOf, shortHash } from "../system/hash.ts";
import { runProgram } from "../system/program.ts";
import { withScratch } from "../system/scratch.ts";

/** Stands for the tools' folder in the files that name it, so that the folder can be moved or carried. */
const PLACEHOLDER = "/airlab-engine-tools".padEnd(64, "_");

/** runc alone finds its libraries by an absolute path. This is its program with `prefix`, a short path, put in. */
export async function runcAt(tools: string, prefix: string): Promise<Buffer> {
  const program = await readFile(join(tools, "bin/runc"), "latin1");
  return Buffer.from(program.replaceAll(PLACEHOLDER, prefix.padStart(PLACEHOLDER.length, "/")), "latin1");
}

/** The folder of the locked Podman and Compose. */
export function engineToolsOf(home: Home, lock: Lock): string {
  const hashes = packagesOf(lock, "conda/engine").map(({ hash }) => hash);
  return join(home.engine, "tools", shortHash(hashOf(hashes.join())));
}

/** Unpacks the locked Podman and Compose from the store, unless that has been done. */
export async function installEngineTools(job: Job, lock: Lock): Promise<string> {
  const target = engineToolsOf(job.home, lock);
  if (await exists(target)) return target;
  if (process.platform !== "linux" || process.arch !== "x64") {
    throw new AirlabError("it runs only on x86-64 Linux", "Install Docker or Podman, and start it.");
  }
  await withScratch(job.home, async (scratch) => {
    const lines = ["@EXPLICIT"];
    for (const pkg of packagesOf(lock, "conda/engine")) {
      await symlink(await checkedPath(job.home, pkg), join(scratch, pkg.file));
      // micromamba cannot read a file: URL with spaces or Japanese in it, and this name has neither.
      lines.push(`file:///proc/self/cwd/${pkg.file}`);
    }
    job.progress({ type: "step", text: "Installing a private Podman" });
    await writeFile(join(scratch, "list.txt"), lines.join("\n"));
    const place = [
      "--root-prefix",
      join(scratch, "root"),
      "--prefix",
      join(scratch, "tools"),
      "--relocate-prefix",
      PLACEHOLDER,
    ];
    await runProgram(
      ["micromamba", "create", "--yes", "--quiet", "--offline", "--no-rc", ...place, "--file", "list.txt"],
      {
        cwd: scratch,
        env: { CONDA_PKGS_DIRS: join(scratch, "cache"), HOME: scratch },
        signal: job.signal,
        remedy: "Check that AIRLAB_HOME is on a Linux file system with room to spare.",
      },
    );
    await mkdir(dirname(target), { recursive: true });
    await rename(join(scratch, "tools"), target);
  });
  return target;
}
