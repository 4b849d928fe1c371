import type { Job } from "../job.ts";
import { realPathOf } from "../system/real-path.ts";
import { markMounted } from "./approval/exposure.ts";
import { type FoundLab, removeContainers, stopContainers } from "./containers.ts";
import { type TimedEvent, writeJournal } from "./journal/append.ts";
import { closeSpool } from "./journal/collect.ts";
import { announceChanges } from "./mounts/way-back.ts";
import { mountsIn, startOf } from "./standing.ts";
import { readTraffic } from "./traffic/client.ts";
import { openHistory } from "./workspace-home.ts";

/** Ends a lab that stayed up: its programs first, so that the sentinel sees them go, and then its account in the journal. */
export async function retire(job: Job, lab: FoundLab): Promise<void> {
  const { sentinel: _, ...others } = lab.containers;
  await stopContainers(Object.values(others));
  const unrecorded = lab.spool ? [] : await accountOf(lab);
  await removeContainers(lab.containers);

  // Compose, or an earlier airlab, may have started it with mounts that nothing has on record.
  const mounts = mountsIn(lab.listed);
  await markMounted(job.home, mounts);
  const hadSharedHome = mounts.some(({ source }) => realPathOf(source) === realPathOf(job.home.history));
  if (hadSharedHome && lab.workspace) await openHistory(job, lab.workspace);
  if (lab.spool) await closeSpool(job, lab.spool.folder);
  else await writeJournal(job, ...unrecorded);
  if (lab.workspace) await reportChanges(job, lab.workspace, startOf(lab));
}

/** Names the files in a workspace, changed since a time, that the host's tools would run. See `changedSince`. */
export async function reportChanges(job: Job, workspace: string, since: number, depth?: number): Promise<void> {
  const events = await announceChanges(job, workspace, since, depth);
  if (events.length > 0) await writeJournal(job, ...events);
}

/** What a sentinel with no spool still remembers. */
async function accountOf({ boxes, listed, workspace }: FoundLab): Promise<TimedEvent[]> {
  const ofLab = { lab: listed[0]?.Id.slice(0, 12) ?? "", purpose: "work", workspace } as const;
  const snapshot = await readTraffic(boxes.sentinel).catch(() => undefined);
  const attempts = (snapshot?.attempts ?? []).map(
    ({ protocol, host, address, port, process, container, count, first }) => ({
      ...{ kind: "attempt" as const, time: first, ...ofLab },
      ...{ protocol, host, address, port, process, container, count },
    }),
  );
  const why = `This lab was started without the journal, ${snapshot ? "so its attempts were entered only now" : "and its attempts are lost"}.`;
  return [...attempts, { kind: "gap", why, ...ofLab }, { kind: "stop", ...ofLab }];
}
