import { cp, mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { exists } from "../../../shared/system/files.ts";
import { folderNameOf } from "../../../shared/task/tests.ts";
import { type Home, homeAt, localDisk, nameOfHome } from "../../home.ts";
import type { Job } from "../../job.ts";
import { requireOwnFolder } from "../../lab/engine/private-engine.ts";
import { whereThisRuns } from "../../lab/witness.ts";
import { ifFree } from "../../system/mutex.ts";

/** What a job only reads of a user's own install. A system install has its own. */
const INSTALLED = ["store", "builds", "images", "models", "models.lock.json", "sources", "installed", "engine/tools"];

/**
 * Lends a job a home on this node's own disk. Slurm ends a job's engine with the job, so no two at a time share one. It
 * stays, with its images and its build cache, for a later job.
 */
export async function withNodeHome<T>(job: Job, work: (job: Job) => Promise<T>): Promise<T> {
  const base = join(localDisk(), `${nameOfHome(job.home)}-${folderNameOf(whereThisRuns().node)}`);
  await mkdir(base, { recursive: true, mode: 0o700 });
  await requireOwnFolder(base);
  for (let slot = 1; ; slot++) {
    const home = homeAt(join(base, `${slot}`), job.home.system);
    const done = await ifFree(home, "job", async () => {
      await furnish(home, job.home);
      return work({ ...job, home });
    });
    if (done) return done.value;
  }
}

async function furnish(home: Home, from: Home): Promise<void> {
  await mkdir(home.engine, { recursive: true });
  for (const name of home.system ? [] : INSTALLED) {
    await rm(join(home.root, name), { recursive: true, force: true });
    if (await exists(join(from.root, name))) await symlink(join(from.root, name), join(home.root, name));
  }
  // A change to the lab that waits for approval there must wait here too.
  await rm(home.approved, { recursive: true, force: true });
  if (await exists(from.approved)) await cp(from.approved, home.approved, { recursive: true });
}
