import { stat } from "node:fs/promises";
import * as z from "zod";
import { badInput } from "../../../shared/error.ts";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { findHome } from "../../home.ts";
import { addGranted, requireGranted } from "../../lab/approval/granted.ts";
import { lockGrants, newSourceGrants } from "../../lab/approval/lock-grants.ts";
import { writeUserFile } from "../../system/user-file.ts";
import { parseStored } from "../../text/stored-json.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import type { LabConfig } from "../lab-file/lab-schema.ts";
import { socketOf } from "../lab-file/server.ts";
import { type Package, type PackageSet, packageSchema } from "../packages/client.ts";
import { PLATFORM_NAMES } from "../packages/platform.ts";
import { type MayLag, whySuppliesStale } from "../supplies/lock.ts";
import { lockedSuppliesSchema } from "../supplies/locked.ts";
import { readHomeLock } from "./home-models.ts";
import { lockedModelSchema } from "./locked-model.ts";
import { answers, requestsOf, type SetName, WHEELS } from "./requests.ts";

const MAX_BYTES = 2 ** 24;

const setSchema = z.object({ request: z.array(z.string()), packages: z.array(packageSchema) });

const lockSchema = z.object({
  format: z.literal(1),
  platform: z.enum(PLATFORM_NAMES),
  /** The hash of lab.yaml's settings. */
  config: z.string(),
  sets: z.record(z.string().regex(/^(debian|conda|npm)\/[a-z-]+$/), setSchema),
  /** Not among `sets`: an update is installed by the airlab before it, which may refuse a set of a source it does not know. */
  wheels: setSchema.optional(),
  supplies: lockedSuppliesSchema.optional(),
  /** Written by `model add`. */
  models: z.array(lockedModelSchema).optional(),
});

export interface Lock extends Omit<z.output<typeof lockSchema>, "sets" | "wheels"> {
  sets: Record<SetName, PackageSet>;
}

/**
 * Comments, layout and line ends do not count. Nor do empty settings, so that a lock stays fresh when a newer
 * airlab knows more keys, nor the image that the clients run in, which does not change what they fetch, nor the
 * folders, documents, limits and sockets of the machine that runs the lab.
 */
export function configHash(whole: LabConfig): string {
  const server = whole.server && socketOf(whole.server.url) ? undefined : whole.server;
  const config = {
    ...whole,
    ...(whole.server && { server }),
    clients: undefined,
    mounts: undefined,
    references: undefined,
    limits: undefined,
  };
  const isEmpty = (value: unknown) => typeof value === "object" && Object.values(value ?? {}).every(isEmpty);
  return hashOf(JSON.stringify(config, (_, value) => (isEmpty(value) ? undefined : value)));
}

export async function readLock(file: string): Promise<Lock | undefined> {
  const remedy = "Restore it from version control, or delete it and run `airlab lock`.";
  const info = await ifPresent(stat(file));
  if (!info) return undefined;
  if (!info.isFile() || info.size > MAX_BYTES) throw badInput(`${file} is not a file of at most 16 MB.`, remedy);
  const { wheels, ...lock } = parseStored(await readText(file), lockSchema, file, remedy);
  return { ...lock, sets: { ...lock.sets, ...(wheels && { [WHEELS]: wheels }) } };
}

/** A lab's lock, for acting on. */
export async function readApprovedLock(lab: Lab): Promise<Lock | undefined> {
  const lock = await readLock(lab.lockFile);
  if (lock) await requireGranted(findHome(), lab, lockGrants(lab, lock));
  return lock;
}

/** Replaces `old`. What airlab itself resolved for an approved lab needs no approval of its own. */
export async function writeLock(lab: Lab, old: Lock | undefined, lock: Lock): Promise<void> {
  await requireGranted(findHome(), lab, newSourceGrants(lab, old, lock));
  await addGranted(findHome(), lab, lockGrants(lab, lock));
  // It may be a system install's, which its users cannot write.
  if (!lab.base || formatLock(lock) !== (old && formatLock(old))) await writeUserFile(lab.lockFile, formatLock(lock));
}

/** One package a line, so that a change reads well in a diff. */
export function formatLock(lock: Lock): string {
  const lines: string[] = [];
  const { [WHEELS]: wheels, ...sets } = lock.sets;
  const outline = JSON.stringify(
    { ...lock, sets, wheels },
    (key, value) =>
      key === "packages" || key === "blobs"
        ? value.map((pkg: Package) => `\0${lines.push(JSON.stringify(pkg)) - 1}`)
        : value,
    2,
  );
  return `${outline.replace(/"\\u0000(\d+)"/g, (_, index) => lines[index] ?? "")}\n`;
}

/** Why the lock does not describe this lab, or undefined when it does. */
export async function whyStale(lab: Lab, lock: Lock | undefined, mayLag?: MayLag): Promise<string | undefined> {
  if (!lock) return `${lab.file} has no lock yet.`;
  if (lock.config !== configHash(lab.config)) return `The lock is stale: ${lab.file} has changed since it was written.`;
  const requests = Object.entries(await requestsOf(lab.config)) as [SetName, string[]][];
  const changed = requests.filter(([set, request]) => !answers(set, request, lock.sets[set]?.request));
  if (changed.length === 0) return whySuppliesStale(findHome(), lab, lock.supplies, mayLag);
  return `The lock is stale: this airlab asks for other packages (${changed.map(([set]) => set).join(", ")}).`;
}

/** The lab's whole lock. For the built-in lab that is more than its file holds: store it with `formatLock`. */
export async function requireFreshLock(lab: Lab, mayLag?: MayLag): Promise<Lock> {
  const lock = await readApprovedLock(lab);
  const stale = await whyStale(lab, lock, mayLag);
  if (stale || !lock) throw badInput(stale ?? "", "Run `airlab lock`, or `airlab setup` to do every step.");
  const models = lab.modelsFile ? await readHomeLock(lab.modelsFile) : [];
  return models.length > 0 ? { ...lock, models } : lock;
}

export function packagesOf(lock: Lock, set: SetName): Package[] {
  return lock.sets[set]?.packages ?? [];
}

export function setsOf(lock: Lock): SetName[] {
  return Object.keys(lock.sets) as SetName[];
}
