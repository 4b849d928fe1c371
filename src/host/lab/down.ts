import { AirlabError } from "../../shared/error.ts";
import { isInside } from "../../shared/system/inside.ts";
import type { Job } from "../job.ts";
import { findRunningEngine } from "./engine/find-engine.ts";
import { hasStarted, startPrivate, stopPrivate } from "./engine/private-engine.ts";
import { collectEvents } from "./journal/collect.ts";
import { findOrphan } from "./journal/spool.ts";
import { removeLabs } from "./lasting.ts";
import { stopRelays } from "./relay/lasting.ts";

/** Stops the lab that has `folder`, or every lab, and then a private engine that is idle. It names the workspaces. */
export async function takeDown(
  job: Job,
  folder?: string,
): Promise<{ stopped: string[]; left: string[]; engineStopped: boolean }> {
  // First, so that the way out closes even if the engine does not answer.
  if (!folder) await stopRelays(job.home);
  const running = await findRunningEngine(job);
  // Containers outlive a private engine that crashed, so it is started again to remove them.
  const own = !running?.isPrivate && (await hasStarted(job.home)) ? await startPrivate(job) : undefined;
  const [stopped, left]: [string[], string[]] = [[], []];
  for (const engine of [running, own].filter((each) => each !== undefined)) {
    const labs = await removeLabs(job, engine, folder);
    stopped.push(...labs.stopped);
    left.push(...labs.left);
  }
  const engineStopped = await stopPrivate(job);
  await collectEvents(job);
  const orphan = await findOrphan(job.home, [running?.address, own?.address]);
  if (orphan && (!folder || isInside(orphan.record.workspace ?? "/", folder))) {
    throw new AirlabError(
      `A lab still runs, under an engine that does not answer here (${orphan.record.engine}).`,
      "Start that engine, set AIRLAB_ENGINE to its address, and run this again.",
    );
  }
  return { stopped, left, engineStopped };
}
