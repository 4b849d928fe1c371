import { dirname, join } from "node:path";
import type { Check } from "../../evidence.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { readBuildRecords } from "../../provision/images/record.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { realPathOf } from "../../system/real-path.ts";
import { requireApproved } from "../approval/review.ts";
import { readComposeFile, readShippedCompose } from "../compose/compose-file.ts";
import { declaredMounts } from "../compose/container-options.ts";
import type { FoundLab } from "../containers.ts";
import type { Engine } from "../engine/engine.ts";
import { spoolFolder } from "../journal/spool.ts";
import { isWithinAny } from "../mounts/guards.ts";
import type { Mount } from "../mounts/mount.ts";
import { vetted } from "../mounts/plan.ts";
import { declaredFolder, emptyFolder } from "../relay/folders.ts";
import { lockedDigests } from "../site.ts";
import { mountVariables, ownFolders } from "../variables.ts";
import { analyzeSeal } from "./analyze.ts";
import { type ContainerFacts, readKernel } from "./facts.ts";
import { mountsOf, type PermittedMount } from "./mounts.ts";
import { readContainers } from "./seal.ts";

/**
 * The seal of a lab that is up, whoever started it. It is held to what it was started with, so a later edit, build or
 * update does not break it. `lab` is the lab file at hand, if that can be read.
 */
export async function readSeal(
  job: Job,
  running: FoundLab,
  { lab, engine }: { lab?: Lab; engine: Engine },
): Promise<{ checks: Check[]; mounts: Mount[] }> {
  const { home } = job;
  const facts = await readContainers(running.containers);
  for (const { Id, State } of running.listed) {
    const container = facts.find(({ id }) => id === Id);
    const handle = Object.values(running.containers).find(({ id }) => id === Id);
    if (container && handle && State === "running") container.kernel = await readKernel(handle, job.signal);
  }
  const approved = lab && (await requireApproved(job, lab).catch(() => undefined));
  const record = running.spool?.record;
  // A server that its own lab file no longer names must not go on getting prompts.
  const own = !record || record.file === approved?.file ? approved : undefined;
  const checks = analyzeSeal(facts, {
    images: await imagesOf(home, engine, facts),
    mounts: await permittedIn(home, running, mountsOf(facts), own),
    relay: own && !own.config.server ? undefined : (record?.relay?.folder ?? (own && declaredFolder(home, own))),
    device: record?.device ?? own?.config.device,
  });
  return { checks, mounts: mountsOf(facts) };
}

/** The images of whichever build of this home the lab runs most of. */
async function imagesOf(home: Home, engine: Engine, facts: ContainerFacts[]): Promise<Record<string, string>> {
  const builds = await readBuildRecords(home);
  const all = await Promise.all(builds.map((build) => lockedDigests({ engine, build })));
  const fits = (images: Record<string, string>) =>
    facts.filter(({ service, image }) => images[service] === image).length;
  return all.sort((a, b) => fits(b) - fits(a))[0] ?? {};
}

async function permittedIn(home: Home, running: FoundLab, actual: Mount[], lab?: Lab): Promise<PermittedMount[]> {
  const { workspace, spool } = running;
  const sourceAt = (place: string) => actual.find(({ target }) => target === place)?.source ?? "/";
  const ifIn = (folder: string, source: string) =>
    realPathOf(dirname(source)) === realPathOf(folder) ? source : undefined;
  const passwd = ifIn(home.etc, sourceAt("/etc/passwd")) ?? join(home.etc, "passwd-1000");
  const variables = mountVariables(home, ownFolders(home, workspace || home.tmp), passwd);
  // Before each workspace had its own.
  if (!spool && realPathOf(sourceAt("/home/lab")) === realPathOf(home.history)) variables.AIRLAB_HISTORY = home.history;
  const relay = lab && declaredFolder(home, lab);
  const compose = (lab && (await readComposeFile(lab).catch(() => undefined))) || (await readShippedCompose());

  const listed: PermittedMount[] = [];
  for (const AIRLAB_RELAY of [await emptyFolder(home), relay ?? []].flat()) {
    const all = { ...variables, AIRLAB_RELAY };
    listed.push(...(await vetted(home, declaredMounts(compose, all), all)));
  }
  listed.push(...(spool?.record.mounts ?? []));
  const usable = listed.filter(({ refusal }) => !refusal);
  const isSpool = ({ service, source }: Mount) => service === "sentinel" && ifIn(spoolFolder(home, ""), source);
  return [...listed, ...actual.filter((mount) => isSpool(mount) || isWithinAny(mount, usable))];
}
