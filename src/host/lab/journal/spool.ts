import { chmod, mkdir, readdir, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import { HEARTBEAT, HEARTBEAT_MS, SPOOL_MOUNT } from "../../../shared/traffic/spool.ts";
import type { Home } from "../../home.ts";
import { PURPOSES } from "./entry.ts";

const SILENT_AFTER_MS = 6 * HEARTBEAT_MS;

const recordSchema = z.object({
  format: z.literal(1),
  purpose: z.enum(PURPOSES),
  /** The stamp of the process that made it. */
  starter: z.string(),
  engine: z.string(),
  /** The lab file, and a hash of what it and compose.yaml made of the containers. */
  file: z.string(),
  settings: z.string(),
  workspace: z.string().optional(),
  mounts: z.array(z.object({ service: z.string(), source: z.string(), target: z.string(), writable: z.boolean() })),
  relay: z.object({ url: z.string(), folder: z.string() }).optional(),
  device: z.literal("nvidia").optional(),
  limits: z.object({ memory: z.number().optional(), cpus: z.number().optional() }).optional(),
});

/** What a lab was started with. It lies beside the lab's spool, where no container can write. */
export type LaunchRecord = z.output<typeof recordSchema>;

export interface OpenSpool {
  folder: string;
  record: LaunchRecord;
  /** The files of the events that wait, oldest first. */
  events: string[];
  /** One for each sentinel that started and has not said that it stopped. */
  heartbeats: { file: string; started: number; last: number; isSilent: boolean }[];
}

export const spoolFolder = (home: Home, name: string): string => join(home.journal, "spool", name);

/** The spool among a sentinel's mounts, as an engine lists them. */
export function spoolAmong(home: Home, mounts: { Source: string; Destination: string }[] = []): string | undefined {
  const source = mounts.find(({ Destination }) => Destination === SPOOL_MOUNT)?.Source;
  return source && spoolFolder(home, basename(source));
}

export async function createSpool(folder: string, record: LaunchRecord): Promise<void> {
  // The sentinel may be another user, so the folder is open to all, and those above it keep the host's users out.
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await chmod(dirname(folder), 0o700);
  await chmod(folder, 0o777);
  await writeAtomically(`${folder}.json`, JSON.stringify(record), 0o600);
}

export async function readSpool(folder: string): Promise<OpenSpool | undefined> {
  const record = await readText(`${folder}.json`)
    .then((text) => recordSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!record) return undefined;
  const names = ((await ifPresent(readdir(folder))) ?? []).sort();
  const heartbeats: OpenSpool["heartbeats"] = [];
  for (const name of names.filter((each) => each.startsWith(HEARTBEAT))) {
    const file = join(folder, name);
    const last = (await ifPresent(stat(file)))?.mtimeMs;
    const started = Number(name.slice(HEARTBEAT.length));
    if (last) heartbeats.push({ file, started, last, isSilent: Date.now() - last > SILENT_AFTER_MS });
  }
  const events = names.filter((name) => name.endsWith(".json")).map((name) => join(folder, name));
  return { folder, record, events, heartbeats };
}

export async function listSpools(home: Home): Promise<OpenSpool[]> {
  const names = (await ifPresent(readdir(spoolFolder(home, "")))) ?? [];
  const folders = names.flatMap((name) => (name.endsWith(".json") ? spoolFolder(home, basename(name, ".json")) : []));
  return (await Promise.all(folders.map(readSpool))).filter((spool) => spool !== undefined);
}

export const isAlive = ({ heartbeats }: OpenSpool): boolean => heartbeats.some(({ isSilent }) => !isSilent);

/** A lab that stays up and whose sentinel still beats, under none of these engines. Containers outlive their engine. */
export async function findOrphan(home: Home, engines: (string | undefined)[]): Promise<OpenSpool | undefined> {
  return (await listSpools(home)).find(
    (spool) => /work|compose/.test(spool.record.purpose) && isAlive(spool) && !engines.includes(spool.record.engine),
  );
}

export async function removeSpool(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await rm(`${folder}.json`, { force: true });
}
