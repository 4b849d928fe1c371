import { stat } from "node:fs/promises";
import { badInput } from "../../../shared/error.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import { isUrl } from "../lab-file/supplied.ts";
import { findSource, hashSource, sourcePath, storeSource } from "./local-source.ts";
import type { LockedSupplies } from "./locked.ts";
import { type Supply, suppliesOf, titleOf } from "./supplies.ts";

const requestOf = ({ from, sha256, exclude }: Supply) => hashOf(JSON.stringify([from, sha256, exclude]));

/** Locks each supply by its content. One whose source is not on this machine keeps its entry. Nothing is downloaded. */
export async function lockSupplies(job: Job, lab: Lab, old: LockedSupplies = {}): Promise<LockedSupplies | undefined> {
  const locked: LockedSupplies = {};
  for (const supply of suppliesOf(lab.config)) {
    const request = requestOf(supply);
    const kept = old[supply.id];
    const source = await findSource(job.home, lab, supply);
    if (source) locked[supply.id] = { request, hash: await lockSource(job, source, supply) };
    else if (isUrl(supply.from)) locked[supply.id] = { request, hash: `sha256:${supply.sha256}` };
    else if (kept?.request === request) locked[supply.id] = kept;
    else {
      const missing = `${sourcePath(lab, supply)}, the source of ${titleOf(supply)}, does not exist.`;
      throw badInput(missing, `Check the path in ${lab.file}. It is taken from that file's folder.`);
    }
  }
  return Object.keys(locked).length > 0 ? locked : undefined;
}

async function lockSource(job: Job, source: string, supply: Supply): Promise<string> {
  if (supply.sha256) {
    if ((await stat(source)).isDirectory()) {
      throw badInput(`${source} is a folder, and sha256 is for a file.`, "Remove sha256. The lock pins the folder.");
    }
    const actual = await hashSource(job.home, source, supply.exclude);
    if (actual !== `sha256:${supply.sha256}`) {
      throw badInput(`${source} has ${actual}, not the sha256 in lab.yaml.`, "Get the file again, or correct sha256.");
    }
  }
  return storeSource(job, source, supply);
}

/** Whether a command can go on though a supply's source has changed. */
export type MayLag = (supply: Supply, source: string) => boolean;

/** Why the lock does not describe the supplies, or undefined when it does. A source that is not here counts as fresh. */
export async function whySuppliesStale(
  home: Home,
  lab: Lab,
  locked: LockedSupplies = {},
  mayLag?: MayLag,
): Promise<string | undefined> {
  for (const supply of suppliesOf(lab.config)) {
    const entry = locked[supply.id];
    if (entry?.request !== requestOf(supply)) return `The lock is stale: it lacks ${titleOf(supply)}.`;
    const source = await findSource(home, lab, supply);
    if (source && (await hashSource(home, source, supply.exclude)) !== entry.hash && !mayLag?.(supply, source)) {
      return `The lock is stale: ${source}, the source of ${titleOf(supply)}, has changed.`;
    }
  }
  return undefined;
}
