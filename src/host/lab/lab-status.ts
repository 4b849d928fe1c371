import { messageOf } from "../../shared/error.ts";
import type { NetworkAttempt } from "../../shared/traffic/snapshot.ts";
import type { Check } from "../evidence.ts";
import type { Job } from "../job.ts";
import type { LabLimits } from "../provision/lab-file/run-settings.ts";
import { type FoundLab, serviceOf } from "./containers.ts";
import { noteOnLimits, unenforced } from "./limits.ts";
import type { Mount } from "./mounts/mount.ts";
import { relayFolderOf } from "./relay/folders.ts";
import { relayStatus } from "./relay/lasting.ts";
import { readSeal } from "./seal/running.ts";
import type { Site } from "./site.ts";
import { isCurrent, lapsedGuards } from "./standing.ts";
import { readTraffic } from "./traffic/client.ts";
import { analyzeTraffic } from "./traffic/watched.ts";

/** The state of one workspace's lab. */
export interface LabStatus {
  state: "up" | "down" | "broken";
  workspace: string | null;
  /** The engine's word for each container's state. */
  services: Record<string, string>;
  /** The model server outside the lab, if lab.yaml names one. */
  relay: { url: string; running: boolean } | null;
  sealed: Check[];
  mounts: Mount[];
  /** Those that it was started with, and whether the kernel holds it to all of them. */
  limits: (LabLimits & { enforced: boolean }) | null;
  /** Those made since the lab came up. Null when the sentinel cannot say. */
  attempts: NetworkAttempt[] | null;
}

export function notUp(state: "down" | "broken", workspace: string | null = null): LabStatus {
  return { state, workspace, services: {}, relay: null, sealed: [], mounts: [], limits: null, attempts: null };
}

/** `since` is when its sentinel started. */
export async function readLab(
  job: Job,
  running: FoundLab,
  { lab, engine, build }: Pick<Site, "lab" | "engine"> & Partial<Pick<Site, "build">>,
): Promise<{ status: LabStatus; since?: number; notes: string[] }> {
  const { workspace, isWhole, listed, spool, boxes } = running;
  const notes: string[] = [];
  const seal = await readSeal(job, running, { lab, engine });
  const snapshot = await readTraffic(boxes.sentinel).catch((error) => void notes.push(messageOf(error)));
  const { limits, relay } = spool?.record ?? {};
  const lapsed = limits && isWhole ? noteOnLimits(await unenforced(boxes.workbench, limits)) : [];
  const open = isWhole ? lapsedGuards(running) : [];

  const its = `The lab that is up on ${workspace}`;
  if (isWhole && build && !(await isCurrent(running, { engine, build })))
    notes.push(`${its} runs another build than this lab file's. Its next use with this file restarts it.`);
  if (!spool) notes.push(`${its} can write its settings, and has no journal yet. Its next use restarts it.`);
  if (open.length > 0) notes.push(`The lab may be able to write ${open.join(", ")}, until its next use restarts it.`);
  const status: LabStatus = {
    state: isWhole && snapshot ? "up" : "broken",
    workspace,
    services: Object.fromEntries(listed.map((info) => [serviceOf(info), info.State])),
    relay: await relayStatus(relayFolderOf(listed), relay?.url),
    sealed: seal.checks,
    mounts: seal.mounts,
    limits: limits ? { ...limits, enforced: isWhole && lapsed.length === 0 } : null,
    attempts: snapshot ? analyzeTraffic({ snapshot, canaries: [] }).attempts : null,
  };
  return { status, since: snapshot?.started, notes: [...notes, ...lapsed, ...(snapshot?.faults ?? [])] };
}
