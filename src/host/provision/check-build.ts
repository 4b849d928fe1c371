import { createReadStream, existsSync } from "node:fs";
import type { Home } from "../home.ts";
import type { Job } from "../job.ts";
import { requireApproved } from "../lab/approval/review.ts";
import { findEngine } from "../lab/engine/find-engine.ts";
import { exclusively } from "../system/mutex.ts";
import { withScratch } from "../system/scratch.ts";
import { blobPath } from "./images/blobs.ts";
import { assembleImages } from "./images/build.ts";
import { compareBuilds, type Difference, type ImageSet } from "./images/compare.ts";
import { planBuild } from "./images/plan.ts";
import { type BuildRecord, readBuildRecord } from "./images/record.ts";
import type { Lab } from "./lab-file/lab-file.ts";
import { requireFreshLock } from "./lock/lock-file.ts";
import { buildSite } from "./provision.ts";

/**
 * Builds the lab again with no cache, and compares it with `reference`, or else with the home's own build. The new
 * images are thrown away, so the lab that was audited stays the one in use.
 */
export async function checkBuild(
  job: Job,
  lab: Lab,
  reference?: ImageSet,
): Promise<{ build: BuildRecord; differences: Difference[] }> {
  const lock = await requireFreshLock(await requireApproved(job, lab));
  const plan = await planBuild(job.home, lab, lock);
  const before =
    reference ?? inHome(job.home, (await readBuildRecord(job.home, plan.key)) ?? (await buildSite(job, lab)).build);
  if (before.build.key !== plan.key) {
    job.progress({ type: "notice", text: "Those images were built from another lab.yaml, lock or airlab." });
  }
  const engine = await findEngine(job, lock);
  job.progress({ type: "step", text: "Building again, with no cache" });
  return exclusively(job, "build", () =>
    withScratch(job.home, async (images) => {
      const home = { ...job.home, images };
      const build = await assembleImages({ ...job, home }, engine, plan, false);
      return { build, differences: await compareBuilds(before, inHome(home, build)) };
    }),
  );
}

function inHome(home: Home, build: BuildRecord): ImageSet {
  return {
    build,
    open: (hash) => (existsSync(blobPath(home, hash)) ? createReadStream(blobPath(home, hash)) : undefined),
  };
}
