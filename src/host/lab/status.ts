import { resolve } from "node:path";
import { messageOf } from "../../shared/error.ts";
import type { Job } from "../job.ts";
import { planBuild } from "../provision/images/plan.ts";
import { readBuildRecord } from "../provision/images/record.ts";
import type { Lab } from "../provision/lab-file/lab-file.ts";
import { readLock, whyStale } from "../provision/lock/lock-file.ts";
import { type SuppliedStatus, suppliedStatus } from "../provision/supplies/status.ts";
import { realPathOf } from "../system/real-path.ts";
import { type InstalledStatus, installedStatus } from "../transfer/install/versions.ts";
import { findWaiting } from "./approval/approve.ts";
import { listContainers } from "./containers.ts";
import { describeEngine } from "./engine/engine.ts";
import { findRunningEngine } from "./engine/find-engine.ts";
import { collectEvents } from "./journal/collect.ts";
import { type AttemptEntry, attemptsAmong, gapsAmong, unseenEntries } from "./journal/news.ts";
import { findOrphan } from "./journal/spool.ts";
import { requireWholeJournal } from "./journal/verify.ts";
import { type LabStatus, notUp, readLab } from "./lab-status.ts";
import { findLabs, labAround, labFor } from "./projects.ts";
import { folderOf } from "./relay/folders.ts";
import { relayStatus } from "./relay/lasting.ts";
import { readSitePolicies } from "./site-policy/read.ts";

/** The fields of `LabStatus` are those of the lab that a command here would use, or else of the one last used. */
export interface Status extends LabStatus {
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
  /** Every lab that is up, the one last used first. */
  labs: LabStatus[];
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
  { workspace, check }: { workspace?: string; check?: boolean } = {},
): Promise<Status> {
  const { home } = job;
  const notes: string[] = [];
  const noting = (error: unknown): undefined => void notes.push(messageOf(error));
  const lock = await readLock(lab.lockFile).catch(noting);
  const isFresh = lock && !(await whyStale(lab, lock));
  const build = isFresh ? await readBuildRecord(home, (await planBuild(home, lab, lock)).key) : undefined;
  const engine = await findRunningEngine(job);
  await collectEvents(job, engine);
  const found = engine ? await findLabs(job, engine) : [];
  const readings = engine
    ? await Promise.all(found.map((running) => readLab(job, running, { lab, engine, build })))
    : [];
  const isChosen = workspace !== undefined;
  const here = realPathOf(resolve(workspace ?? "."));
  const meant = isChosen ? labAround(found, here) : (labFor(found, here, false) ?? found[0]);
  const orphan = await findOrphan(home, [engine?.address]);
  const labs = [...readings.map(({ status }) => status), ...(orphan ? [notUp("broken", orphan.record.workspace)] : [])];
  const own = labs[meant ? found.indexOf(meant) : found.length] ?? notUp("down");
  const unseen = await unseenEntries(home);
  // It reads all of the journal, so only on request.
  const isAltered = !!check && !(await requireWholeJournal(job).catch(noting));
  const since = meant && readings[found.indexOf(meant)]?.since;
  const isOfThisRun = ({ lab: name, time }: AttemptEntry) =>
    since && meant?.spool?.folder.endsWith(name) && Date.parse(time) >= since;

  const status: Omit<Status, "notes"> = {
    lab: lab.file,
    lock: isFresh ? "fresh" : lock ? "stale" : "missing",
    built: build !== undefined,
    supplied: suppliedStatus(lab.config, build !== undefined),
    installed: await installedStatus(home),
    policies: (await readSitePolicies(home).catch(() => [])).map(({ file }) => file),
    waiting: (await findWaiting(job, lab, workspace ?? ".").catch(noting))?.changes ?? [],
    engine: engine ? describeEngine(engine) : null,
    ...own,
    relay: own.relay ?? (await relayStatus(folderOf(home, lab), lab.config.server?.url)),
    labs,
    earlier: attemptsAmong(unseen).filter((entry) => !isOfThisRun(entry)),
    gaps: gapsAmong(unseen).length + Number(isAltered),
  };
  if (orphan) {
    notes.push(
      `The lab's containers still run, but not under an engine that answers here (${orphan.record.engine}). Run \`airlab down\`.`,
    );
  }
  if (engine && found.length === 0 && (await listContainers(engine, home)).judging.length > 0)
    notes.push("The containers that `check` uses are still up. `airlab down` removes them.");
  return { ...status, notes: [...notes, ...readings.flatMap((reading) => reading.notes)] };
}

/** 1 for a broken seal or an attempt in any lab, and 3 when either may have gone unseen. */
export function exitCodeOfStatus({ labs, earlier, gaps }: Status): 0 | 1 | 3 {
  const isInTrouble = ({ sealed, attempts }: LabStatus) => sealed.some(({ ok }) => !ok) || attempts?.length;
  if (labs.some(isInTrouble) || earlier.length > 0) return 1;
  return labs.some(({ state }) => state === "broken") || gaps > 0 ? 3 : 0;
}
