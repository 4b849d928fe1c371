import type { Job } from "../job.ts";
import { requireApproved } from "../lab/approval/review.ts";
import { offerToCompose } from "../lab/compose/offer.ts";
import { findEngine } from "../lab/engine/find-engine.ts";
import type { Site } from "../lab/site.ts";
import { holdImages } from "../transfer/install/holds.ts";
import { refuseInSystem } from "../transfer/install/system.ts";
import { withClients } from "./clients.ts";
import { DroppedPackages, fetchPackages } from "./fetch-packages.ts";
import { fetchSupplies } from "./fetch-supplies.ts";
import { buildImages } from "./images/build.ts";
import { planBuild } from "./images/plan.ts";
import type { Lab } from "./lab-file/lab-file.ts";
import { type Lock, readLock, requireFreshLock, whyStale } from "./lock/lock-file.ts";
import { describeChange, updateLock } from "./lock/update-lock.ts";
import type { Clients } from "./packages/client.ts";

/** The online half of `setup`: a fresh lock and a full store. With `frozen`, the lock is never written. */
export async function fetchLab(job: Job, lab: Lab, options?: { frozen?: boolean }): Promise<Lock> {
  refuseInSystem(job.home);
  await requireApproved(job, lab);
  return withClients(job, lab, (clients) => lockAndFetch(job, clients, lab, options));
}

export async function lockAndFetch(job: Job, clients: Clients, lab: Lab, { frozen = false } = {}): Promise<Lock> {
  async function relock(reason: string, update: string[] = []): Promise<Lock> {
    job.progress({ type: "notice", text: `${reason} Locking anew.` });
    const { lock, changes } = await updateLock(job, clients, lab, { update });
    for (const change of changes) job.progress({ type: "notice", text: `Locked ${describeChange(change)}` });
    return lock;
  }

  const stale = !frozen && (await whyStale(lab, await readLock(lab.lockFile)));
  let lock = stale ? await relock(stale) : await requireFreshLock(lab);
  try {
    await fetchPackages(job, clients, lock);
  } catch (error) {
    if (frozen || !(error instanceof DroppedPackages)) throw error;
    lock = await relock(
      error.message,
      error.packages.map(({ name }) => name),
    );
    await fetchPackages(job, clients, lock);
  }
  await fetchSupplies(job, lab, lock.supplies);
  return lock;
}

/** The offline half: the three images, from the store alone. */
export async function buildSite(job: Job, lab: Lab, options: { cache?: boolean } = {}): Promise<Site> {
  refuseInSystem(job.home);
  const lock = await requireFreshLock(await requireApproved(job, lab));
  const plan = await planBuild(job.home, lab, lock);
  const engine = await findEngine(job, lock);
  const site = { lab, lock, engine, build: await buildImages(job, engine, plan, options) };
  await holdImages(job.home, engine, site.build);
  await offerToCompose(job, site);
  return site;
}
