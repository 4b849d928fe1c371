import { mkdir, readlink, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, ifPresent } from "../../shared/system/files.ts";
import type { Home } from "../home.ts";
import type { Job } from "../job.ts";
import { isRunning, processStamp } from "./owner.ts";

/** Runs `work` while no other airlab process on this home does work of the same name. Not re-entrant. */
export async function exclusively<T>(job: Job, name: string, work: () => Promise<T>): Promise<T> {
  await mkdir(job.home.locks, { recursive: true });
  const path = join(job.home.locks, name);
  for (let tries = 0; !(await claim(path)); tries++) {
    if (tries === 20) job.progress({ type: "step", text: `Waiting for another airlab process (${name})` });
    await sleep(100, undefined, { signal: job.signal });
  }
  try {
    return await work();
  } finally {
    await rm(path, { force: true });
  }
}

/** The same, but it does not wait. Undefined if another process does such work now. */
export async function ifFree<T>(home: Home, name: string, work: () => Promise<T>): Promise<{ value: T } | undefined> {
  await mkdir(home.locks, { recursive: true });
  const path = join(home.locks, name);
  // The first try clears a dead holder's claim.
  if (!(await claim(path)) && !(await claim(path))) return undefined;
  return { value: await work().finally(() => rm(path, { force: true })) };
}

export async function isHeld(home: Home, name: string): Promise<boolean> {
  return isRunning((await ifPresent(readlink(join(home.locks, name)))) ?? "");
}

/** A claim is a link that points at its holder's stamp, so making it and naming the holder are one step. */
async function claim(path: string): Promise<boolean> {
  try {
    await symlink(processStamp(), path);
    return true;
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  const holder = await ifPresent(readlink(path));
  // Only one waiter may clear a dead holder's claim, or it could clear the next holder's too.
  if (holder && !isRunning(holder) && (await claim(`${path}.clear`))) {
    if ((await ifPresent(readlink(path))) === holder) await rm(path);
    await rm(`${path}.clear`);
  }
  return false;
}
