import { messageOf } from "../../shared/error.ts";
import type { Check, Step } from "../evidence.ts";
import type { Job } from "../job.ts";
import type { LaunchedLab } from "../lab/launch.ts";
import type { Mount } from "../lab/mounts/mount.ts";
import { analyzeSeal } from "../lab/seal/analyze.ts";
import { readKernel } from "../lab/seal/facts.ts";
import { mountsOf } from "../lab/seal/mounts.ts";
import { readContainers } from "../lab/seal/seal.ts";
import { readTraffic, sendCanaries } from "../lab/traffic/client.ts";
import type { Traffic } from "../lab/traffic/watched.ts";
import { shutDown } from "./shutdown.ts";

export interface Observation extends Traffic {
  sealed: Check[];
  steps: Step[];
  mounts?: Mount[];
}

/** Runs a workload in a lab that was just shown to be sealed, between two rounds of canaries. */
export async function observe(
  job: Job,
  lab: LaunchedLab,
  isForeign: boolean,
  workload: () => Promise<Step[]>,
): Promise<Observation> {
  const { boxes, containers } = lab;
  // A foreign image has no canary program. The sentinel's container is in the same namespace.
  const canaries = [await sendCanaries(isForeign ? boxes.sentinel : boxes.workbench, "before")];
  lab.canaries.push(...(canaries[0]?.sent ?? []));
  const started = Date.now();
  const steps = await workload().catch((error) => [failedStep("workload", "The workload ran", error, started)]);
  job.signal.throwIfAborted();

  const [facts, kernel] = await Promise.all([
    readContainers(containers),
    readKernel(containers.sentinel, job.signal).catch(() => undefined),
  ]);
  steps.push(await shutDown(lab));

  // The seal is read again, since an interface or a socket may have appeared meanwhile.
  for (const container of facts) {
    const earlier = lab.facts.find(({ id }) => id === container.id)?.kernel;
    container.kernel = container.service === "sentinel" ? (kernel ?? earlier) : earlier;
    // A socket that the workload itself listened on leads nowhere.
    for (const mount of container.mounts) if (mount.writable) mount.socket = undefined;
  }
  const sealed = analyzeSeal(facts, lab.terms);
  if (kernel && sealed.every(({ ok }) => ok)) canaries.push(await sendCanaries(boxes.sentinel, "after"));
  lab.canaries.push(...(canaries[1]?.sent ?? []));
  const snapshot = await readTraffic(boxes.sentinel).catch(() => undefined);
  job.signal.throwIfAborted();
  return { sealed, steps, canaries, snapshot, mounts: mountsOf(facts) };
}

export function failedStep(id: string, title: string, error: unknown, started: number): Step {
  const remedy = (error as { remedy?: string } | undefined)?.remedy;
  return { id, title, ok: false, detail: messageOf(error), remedy, started, ended: Date.now() };
}
