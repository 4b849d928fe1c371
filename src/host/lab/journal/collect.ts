import { rm } from "node:fs/promises";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { exists, readText } from "../../../shared/system/files.ts";
import type { Canary } from "../../../shared/traffic/snapshot.ts";
import type { Job } from "../../job.ts";
import { exclusively } from "../../system/mutex.ts";
import { isRunning } from "../../system/owner.ts";
import { markMounted } from "../approval/exposure.ts";
import type { Engine } from "../engine/engine.ts";
import { Label } from "../engine/labels.ts";
import { describeMount } from "../mounts/mount.ts";
import { announceChanges } from "../mounts/way-back.ts";
import { appendEvents, holdingJournal, type TimedEvent } from "./append.ts";
import { firstOf } from "./entry.ts";
import { isAlive, listSpools, type OpenSpool, readSpool, removeSpool, spoolAmong } from "./spool.ts";

const time = z.number().min(0).max(8e15);
const word = z.string().overwrite((text) => text.slice(0, 300));
const eventSchema = z.union([
  z.object({ time, kind: z.enum(["start", "stop"]) }),
  z.object({ time, kind: z.literal("gap"), why: word }),
  z.object({
    time,
    kind: z.enum(["attempt", "repeat"]),
    protocol: word,
    ...{ host: word.optional(), address: word.optional(), port: z.number().optional() },
    ...{ process: word.optional(), container: word.optional(), count: z.number() },
  }),
]);

/** Moves what the sentinels have left into the journal. With `engine`, a lab that was killed is known at once. */
export async function collectEvents(job: Job, engine?: Engine): Promise<void> {
  const spools = await listSpools(job.home);
  const listed =
    spools.length > 0 ? await engine?.docker.listContainers({ filters: { label: [Label.home] } }) : undefined;
  const running = listed?.map(({ Mounts }) => spoolAmong(job.home, Mounts));
  for (const spool of spools) {
    const { folder, record, events, heartbeats } = spool;
    // Only the audit itself can tell its canaries from attempts.
    if (record.purpose === "audit" && isRunning(record.starter)) continue;
    const mayYetStart = heartbeats.length === 0 && (record.purpose === "compose" || isRunning(record.starter));
    const isGone = !!running && record.engine === engine?.address && !running.includes(folder) && !mayYetStart;
    if (isGone || events.length > 0 || heartbeats.some(({ isSilent }) => isSilent))
      await drain(job, folder, { isGone });
  }
}

/** The last word on a lab whose containers were removed. Each canary excuses one attempt. */
export function closeSpool(job: Job, folder: string, canaries: Canary[] = []): Promise<void> {
  return drain(job, folder, { isGone: true, isRetired: true, canaries });
}

/** Collects every second, for as long as a lab is up. */
export function forwardEvents(job: Job): Promise<void> {
  return exclusively(job, "forward", async () => {
    for (let isUp = true; isUp && !job.signal.aborted; await sleep(1000)) {
      isUp = (await listSpools(job.home)).some(isAlive);
      if (await exists(job.home.root)) await collectEvents(job);
    }
  });
}

interface Ending {
  isGone: boolean;
  /** airlab itself took it down. */
  isRetired?: boolean;
  canaries?: Canary[];
}

function drain(job: Job, folder: string, { isGone, isRetired, canaries = [] }: Ending): Promise<void> {
  return holdingJournal(job, async () => {
    const spool = await readSpool(folder);
    if (!spool) return;
    const { purpose, mounts, workspace } = spool.record;
    const events = withoutCanaries(await Promise.all(spool.events.map((file) => readEvent(file, spool))), canaries);
    const hasStopped = events.at(-1)?.kind === "stop";
    // Compose starts each lab on the same spool, so a later start shows that the one before is over.
    const isOver = (index: number) => isGone || index < spool.heartbeats.length - 1;
    const lost = spool.heartbeats.filter(({ isSilent }, index) => (isSilent || isOver(index)) && !hasStopped);
    for (const { last } of lost) {
      const why = `The sentinel was last heard at ${new Date(last).toISOString()}, and did not stop in order. An attempt after that may be missing.`;
      events.push({ kind: "gap", why, ...labOf(spool) });
    }
    if (purpose === "compose" && events.length > 0) await markMounted(job.home, mounts);
    const since = [
      ...spool.events.map((file) => Number.parseInt(basename(file), 10)),
      ...lost.map(({ started }) => started),
    ];
    const hasEnded = lost.length > 0 || events.some(({ kind }) => kind === "stop");
    // Nobody has yet named what it changed, if Compose took it down.
    if (hasEnded && !isRetired && workspace && /work|compose/.test(purpose))
      events.push(...(await announceChanges(job, workspace, Math.min(...since))));
    // The files go last. A crash in between gives an entry twice, and never loses one.
    if (events.length > 0) await appendEvents(job, events);
    for (const file of [...spool.events, ...lost.map(({ file }) => file)]) await rm(file, { force: true });
    if ((isGone || hasStopped) && purpose !== "compose") await removeSpool(folder);
  });
}

function labOf({ folder, record: { purpose, workspace } }: OpenSpool): Omit<TimedEvent & { kind: "stop" }, "kind"> {
  return { lab: basename(folder), purpose, workspace };
}

async function readEvent(file: string, spool: OpenSpool): Promise<TimedEvent> {
  const event = await readText(file)
    .then((text) => eventSchema.parse(JSON.parse(text)))
    .catch(() => ({ kind: "gap" as const, why: "An event from the sentinel could not be read." }));
  if (event.kind !== "start") return { ...event, ...labOf(spool) } as TimedEvent;
  const { file: labFile, mounts, relay } = spool.record;
  const started = { file: labFile, mounts: firstOf(mounts.map(describeMount)), relay: relay?.url };
  return { kind: "start", time: event.time, ...labOf(spool), ...started };
}

function withoutCanaries(events: TimedEvent[], canaries: Canary[]): TimedEvent[] {
  const fields = ["protocol", "host", "address", "port"] as const;
  const excused = canaries.map((canary) =>
    events.find((event) => event.kind === "attempt" && fields.every((field) => event[field] === canary[field])),
  );
  return events.filter((event) => !excused.includes(event));
}
