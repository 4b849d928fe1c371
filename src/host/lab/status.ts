import { messageOf } from "../../shared/error.ts";
import type { NetworkAttempt } from "../../shared/traffic/snapshot.ts";
import type { Check } from "../evidence.ts";
import type { Job } from "../job.ts";
import { planBuild } from "../provision/images/plan.ts";
import { readBuildRecord } from "../provision/images/record.ts";
import type { Lab } from "../provision/lab-file/lab-file.ts";
import { readLock, whyStale } from "../provision/lock/lock-file.ts";
import { type SuppliedStatus, suppliedStatus } from "../provision/supplies/status.ts";
import { type InstalledStatus, installedStatus } from "../transfer/install/versions.ts";
import { findWaiting } from "./approval/approve.ts";
import { listContainers, serviceOf } from "./containers.ts";
import { describeEngine } from "./engine/engine.ts";
import { findRunningEngine } from "./engine/find-engine.ts";
import { collectEvents } from "./journal/collect.ts";
import { type AttemptEntry, attemptsAmong, gapsAmong, unseenEntries } from "./journal/news.ts";
import { findOrphan } from "./journal/spool.ts";
import { requireWholeJournal } from "./journal/verify.ts";
import { findLab } from "./lasting.ts";
import type { Mount } from "./mounts/mount.ts";
import { relayStatus } from "./relay/lasting.ts";
import { readSeal } from "./seal/running.ts";
import { readSitePolicies } from "./site-policy/read.ts";
import { isCurrent, lapsedGuards } from "./standing.ts";
import { readTraffic } from "./traffic/client.ts";
import { analyzeTraffic } from "./traffic/watched.ts";

export interface Status {
  lab: string;
  lock: "fresh" | "stale" | "missing";
  built: boolean;
  supplied: SuppliedStatus;
  installed: InstalledStatus | null;
  /** The site policies in force. */
  policies: string[];
  /** What waits for `airlab approve`. */
  waiting: string[];
  /** Null when none is running. */
  engine: string | null;
  state: "up" | "down" | "broken";
  workspace: string | null;
  /** The engine's word for each container's state. */
  services: Record<string, string>;
  /** The model server outside the lab, if lab.yaml names one. */
  relay: { url: string; running: boolean } | null;
  sealed: Check[];
  mounts: Mount[];
  /** Those made since the lab came up. Null when the sentinel cannot say. */
  attempts: NetworkAttempt[] | null;
  /** Attempts in the journal, by any other lab, that neither `down` nor `journal` has shown yet. */
  earlier: AttemptEntry[];
  /** The same for the times at which the journal may have missed something. Under --check, an altered journal is one. */
  gaps: number;
  notes: string[];
}

/** Reads the lab's state, and starts nothing. */
export async function readStatus(
  job: Job,
  lab: Lab,
  { workspace: folder = ".", check }: { workspace?: string; check?: boolean } = {},
): Promise<Status> {
  const { home } = job;
  const notes: string[] = [];
  const noting = (error: unknown): undefined => void notes.push(messageOf(error));
  const lock = await readLock(lab.lockFile).catch(noting);
  const isFresh = lock && !(await whyStale(lab, lock));
  const build = isFresh ? await readBuildRecord(home, (await planBuild(home, lab, lock)).key) : undefined;
  const engine = await findRunningEngine(job);
  await collectEvents(job, engine);
  const running = engine && (await findLab(job, engine));
  const orphan = running ? undefined : await findOrphan(home, [engine?.address]);
  const seal = engine && running ? await readSeal(job, running, { lab, engine }) : undefined;
  const snapshot = running && (await readTraffic(running.boxes.sentinel).catch(noting));
  const unseen = await unseenEntries(home);
  // It reads all of the journal, so only on request.
  const isAltered = !!check && !(await requireWholeJournal(job).catch(noting));
  const isOfThisRun = ({ lab: name, time }: AttemptEntry) =>
    snapshot && running?.spool?.folder.endsWith(name) && Date.parse(time) >= snapshot.started;

  const status: Omit<Status, "notes"> = {
    lab: lab.file,
    lock: isFresh ? "fresh" : lock ? "stale" : "missing",
    built: build !== undefined,
    supplied: suppliedStatus(lab.config, build !== undefined),
    installed: await installedStatus(home),
    policies: (await readSitePolicies(home).catch(() => [])).map(({ file }) => file),
    waiting: (await findWaiting(job, lab, folder).catch(noting))?.changes ?? [],
    engine: engine ? describeEngine(engine) : null,
    state: running?.isWhole && snapshot ? "up" : running || orphan ? "broken" : "down",
    workspace: running?.workspace ?? orphan?.record.workspace ?? null,
    services: Object.fromEntries(running?.listed.map((info) => [serviceOf(info), info.State]) ?? []),
    relay: await relayStatus(home, lab),
    sealed: seal?.checks ?? [],
    mounts: seal?.mounts ?? [],
    attempts: snapshot ? analyzeTraffic({ snapshot, canaries: [] }).attempts : null,
    earlier: attemptsAmong(unseen).filter((entry) => !isOfThisRun(entry)),
    gaps: gapsAmong(unseen).length + Number(isAltered),
  };
  if (orphan) {
    notes.push(
      `The lab's containers still run, but not under an engine that answers here (${orphan.record.engine}). Run \`airlab down\`.`,
    );
  }
  if (running?.isWhole && engine && build && !(await isCurrent(running, { engine, build })))
    notes.push("The lab that is up runs another build than this lab file's. Its next use restarts it.");
  if (engine && !running && (await listContainers(engine, home)).judging.length > 0)
    notes.push("The containers that `check` uses are still up. `airlab down` removes them.");
  if (running && !running.spool)
    notes.push("The lab that is up can write its settings, and has no journal yet. Its next use restarts it.");
  const lapsed = running?.isWhole ? lapsedGuards(running) : [];
  if (lapsed.length > 0)
    notes.push(`The lab may be able to write ${lapsed.join(", ")}, until its next use restarts it.`);
  return { ...status, notes: [...notes, ...(snapshot?.faults ?? [])] };
}

/** 1 for a broken seal or an attempt, and 3 when either may have gone unseen. */
export function exitCodeOfStatus({ state, sealed, attempts, earlier, gaps }: Status): 0 | 1 | 3 {
  if (sealed.some(({ ok }) => !ok) || attempts?.length || earlier.length > 0) return 1;
  return state === "broken" || gaps > 0 ? 3 : 0;
}
