import { messageOf } from "../../shared/error.ts";
import type { NetworkAttempt } from "../../shared/traffic/snapshot.ts";
import type { Check } from "../evidence.ts";
import type { Job } from "../job.ts";
import { planBuild } from "../provision/images/plan.ts";
import { readBuildRecord } from "../provision/images/record.ts";
import type { Lab } from "../provision/lab-file/lab-file.ts";
import { readLock, whyStale } from "../provision/lock/lock-file.ts";
import { type SuppliedStatus, suppliedStatus } from "../provision/supplies/status.ts";
import { serviceOf } from "./containers.ts";
import { describeEngine } from "./engine/engine.ts";
import { findRunningEngine } from "./engine/find-engine.ts";
import { findLab, type LastingLab } from "./lasting.ts";
import { declaredFolder, relayStatus } from "./relay/lasting.ts";
import { analyzeSeal } from "./seal/analyze.ts";
import { readKernel } from "./seal/facts.ts";
import { readContainers } from "./seal/seal.ts";
import { lockedDigests, type Site } from "./site.ts";
import { readTraffic } from "./traffic/client.ts";
import { analyzeTraffic } from "./traffic/watched.ts";

export interface Status {
  lab: string;
  lock: "fresh" | "stale" | "missing";
  built: boolean;
  supplied: SuppliedStatus;
  /** Null when none is running. */
  engine: string | null;
  state: "up" | "down" | "broken";
  workspace: string | null;
  /** The engine's word for each container's state. */
  services: Record<string, string>;
  /** The model server outside the lab, if lab.yaml names one. */
  relay: { url: string; running: boolean } | null;
  sealed: Check[];
  /** Those made since the lab came up. Null when the sentinel cannot say. */
  attempts: NetworkAttempt[] | null;
  notes: string[];
}

/** Reads the lab's state, and starts nothing. */
export async function readStatus(job: Job, lab: Lab): Promise<Status> {
  const lock = await readLock(lab.lockFile);
  const isFresh = lock && !(await whyStale(lab, lock));
  const build = isFresh ? await readBuildRecord(job.home, (await planBuild(job.home, lab, lock)).key) : undefined;
  const engine = await findRunningEngine(job);
  const running = engine && (await findLab(job, engine));
  const status: Status = {
    lab: lab.file,
    lock: isFresh ? "fresh" : lock ? "stale" : "missing",
    built: build !== undefined,
    supplied: suppliedStatus(lab.config, build !== undefined),
    engine: engine ? describeEngine(engine) : null,
    state: running?.isWhole ? "up" : running ? "broken" : "down",
    workspace: running?.workspace ?? null,
    services: Object.fromEntries(running?.listed.map((info) => [serviceOf(info), info.State]) ?? []),
    relay: await relayStatus(job.home, lab),
    sealed: engine && running ? await readSeal(job, running, { lab, engine, build }) : [],
    attempts: null,
    notes: [],
  };
  if (!running) return status;
  try {
    const snapshot = await readTraffic(running.boxes.sentinel);
    return { ...status, attempts: analyzeTraffic({ snapshot, canaries: [] }).attempts, notes: snapshot.faults };
  } catch (error) {
    return { ...status, state: "broken", notes: [messageOf(error)] };
  }
}

/** The seal of a lab that is up, whoever started it. */
export async function readSeal(
  job: Job,
  lab: LastingLab,
  { lab: file, engine, build }: Pick<Site, "lab" | "engine"> & Partial<Pick<Site, "build">>,
): Promise<Check[]> {
  const facts = await readContainers(lab.containers);
  for (const { Id, State } of lab.listed) {
    const container = facts.find(({ id }) => id === Id);
    const handle = Object.values(lab.containers).find(({ id }) => id === Id);
    if (container && handle && State === "running") container.kernel = await readKernel(handle, job.signal);
  }
  return analyzeSeal(
    facts,
    build ? await lockedDigests({ engine, build }) : {},
    declaredFolder(job.home, file),
    file.config.device,
  );
}
