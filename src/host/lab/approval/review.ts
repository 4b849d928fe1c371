import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { asset } from "../../assets.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { installedLabFile } from "../../provision/lab-file/installed.ts";
import { type Lab, openLab } from "../../provision/lab-file/lab-file.ts";
import { readLock } from "../../provision/lock/lock-file.ts";
import { findSource, hashSource } from "../../provision/supplies/local-source.ts";
import { suppliesOf } from "../../provision/supplies/supplies.ts";
import { readComposeFile } from "../compose/compose-file.ts";
import { collectEvents } from "../journal/collect.ts";
import type { MountPlan } from "../mounts/plan.ts";
import { requireAllowedLab } from "../site-policy/enforce.ts";
import { composeGrants } from "./compose-grants.ts";
import { configGrants, mountedGrants } from "./config-grants.ts";
import { Exposure, markMounted, unmarked } from "./exposure.ts";
import { describeGrant, type Grant } from "./grant.ts";
import { awaitsApproval, type Granted, grantedOf, notGranted, readGranted, writeGranted } from "./granted.ts";
import { lockGrants, sourceGrant } from "./lock-grants.ts";

export interface LabReview {
  /** Each way in which the lab is wider than what was allowed, in plain words. */
  changes: string[];
  /** Allows the lab as it was when it was reviewed. */
  accept(): Promise<void>;
}

const passed = new WeakSet<Lab>();

/** Refuses a lab that the site policy forbids, or that a lab could have widened. Every use of a lab begins here. */
export async function requireApproved(job: Job, lab: Lab): Promise<Lab> {
  const { home } = job;
  await requireAllowedLab(home, lab);
  if (passed.has(lab)) return lab;
  // Compose may have started a lab since the last command.
  await collectEvents(job);
  const exposure = new Exposure(home);
  const sources = await sourceGrants(home, lab, exposure);
  if (isExposed(lab, exposure) || sources.length > 0) {
    const { changes, accept } = await reviewLab(home, lab);
    if (changes.length > 0) throw awaitsApproval(lab, changes);
    // What was taken out is no longer allowed.
    await accept();
  } else if (await readGranted(home, lab)) await rememberLab(home, lab);
  passed.add(lab);
  return lab;
}

/** To be called before a lab gets these mounts. From then on, what lies in them needs approval. */
export async function exposeToLab(home: Home, lab: Lab, { all, labFiles }: MountPlan): Promise<void> {
  if (unmarked(home, all).length === 0) return;
  for (const file of labFiles.filter((other) => other !== lab.file)) {
    const other = await openLab(file).catch(() => undefined);
    if (other) await rememberLab(home, other);
  }
  await rememberLab(home, lab);
  await markMounted(home, all);
}

/** Takes note of a lab's settings while they can be trusted, before a lab gets their folder. */
export async function rememberLab(home: Home, lab: Lab): Promise<void> {
  // A file that cannot be read allows nothing, and whatever needs it will say why.
  const review = await reviewLab(home, lab).catch(() => undefined);
  if (review?.changes.length === 0) await review.accept();
}

export async function reviewLab(home: Home, lab: Lab): Promise<LabReview> {
  const exposure = new Exposure(home);
  const grants = [...(await grantsOf(lab, exposure)), ...(await sourceGrants(home, lab, exposure))];
  const now = grantedOf(grants);
  const stored = await readGranted(home, lab);
  const before = stored ?? (await grantedToDefault(home, lab, exposure));
  const lifted = isExposed(lab, exposure) ? Object.entries(before.limits).filter(([key]) => !(key in now.limits)) : [];
  const changes = [...notGranted(grants, before, exposure).map(describeGrant), ...lifted.map(([, text]) => text)];
  return {
    changes: [...new Set(changes)],
    accept: async () => void (isDeepStrictEqual(stored, now) || (await writeGranted(home, lab, now))),
  };
}

function isExposed({ file, lockFile }: Lab, exposure: Exposure): boolean {
  const beside = ["compose.yaml", ".env"].map((name) => join(dirname(file), name));
  return [file, lockFile, ...beside].some((path) => exposure.of(path).length > 0);
}

async function grantsOf(lab: Lab, exposure: Exposure): Promise<Grant[]> {
  const [compose, lock] = await Promise.all([readComposeFile(lab), readLock(lab.lockFile)]);
  return [
    ...configGrants(lab),
    ...mountedGrants(lab),
    ...composeGrants(compose, exposure),
    ...(lock ? lockGrants(lab, lock) : []),
  ];
}

/** Sources that lie where a lab can write, and that are not what the lock has. */
async function sourceGrants(home: Home, lab: Lab, exposure: Exposure): Promise<Grant[]> {
  const grants: Grant[] = [];
  for (const supply of suppliesOf(lab.config)) {
    const source = await findSource(home, lab, supply);
    if (!source || exposure.of(source).length === 0) continue;
    const hash = await hashSource(home, source, supply.exclude);
    if (hash !== (await readLock(lab.lockFile))?.supplies?.[supply.id]?.hash)
      grants.push(sourceGrant(lab, supply, hash));
  }
  return grants;
}

/** A lab file that was never seen may have what the built-in lab has, and must keep the limits of the installed one. */
async function grantedToDefault(home: Home, lab: Lab, exposure: Exposure): Promise<Granted> {
  const granted: Granted = { grants: [], limits: {} };
  if (!isExposed(lab, exposure)) return granted;
  for (const file of [asset("lab.yaml"), (await installedLabFile(home)) ?? []].flat()) {
    const other = await openLab(file);
    const its = isExposed(other, exposure)
      ? await readGranted(home, other)
      : grantedOf(await grantsOf(other, exposure));
    granted.grants.push(...(its?.grants ?? []));
    Object.assign(granted.limits, its?.limits);
  }
  return granted;
}
