import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listFiles, readText } from "../../../shared/system/files.ts";
import { isRunning } from "../../system/owner.ts";

// Ends the processes of a private Podman. `run` is its run-time folder.

export async function endProcess(stamp: string | undefined): Promise<void> {
  for (let waited = 0; stamp && isRunning(stamp); waited += 50) {
    // It leads its own process group.
    if (waited % 5000 === 0) process.kill(-Number.parseInt(stamp, 10), waited === 0 ? "SIGTERM" : "SIGKILL");
    await sleep(50);
  }
}

/** Rootless Podman keeps its namespaces alive with a pause process. */
export async function endPause(run: string): Promise<void> {
  for (const file of (await listFiles(run).catch(() => [])).filter((name) => name.endsWith("pause.pid"))) {
    const pid = Number(await readText(join(run, file)));
    const environment = await readText(`/proc/${pid}/environ`).catch(() => "");
    if (environment.includes("_PODMAN_PAUSE=1")) process.kill(pid, "SIGKILL");
  }
}

/** The processes that watch its containers and their commands, or clean up after them. */
async function monitorsOf(run: string): Promise<{ pid: number; isOfCommand: boolean }[]> {
  const found: { pid: number; isOfCommand: boolean }[] = [];
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const words = (await readText(`/proc/${pid}/cmdline`).catch(() => "")).split("\0");
    if (words.includes("cleanup") && words.includes(join(run, "storage")))
      found.push({ pid: Number(pid), isOfCommand: words.includes("--exec") });
  }
  return found;
}

export const watchesContainers = async (run: string): Promise<boolean> =>
  (await monitorsOf(run)).some(({ isOfCommand }) => !isOfCommand);

/** Podman runs again half a minute after each command in a lab. That would disturb the next engine as it starts. */
export async function endCleanups(run: string): Promise<void> {
  // One that waited may have just started another.
  for (let isQuiet = false; !isQuiet; ) {
    isQuiet = true;
    for (const { pid } of (await monitorsOf(run)).filter(({ isOfCommand }) => isOfCommand)) {
      try {
        process.kill(pid, "SIGKILL");
        isQuiet = false;
      } catch {
        // It has ended, or is another user's.
      }
    }
  }
}
