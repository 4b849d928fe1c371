import type { CheckResult } from "../../../shared/check/result.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { casesOf, chooseCases } from "../../../shared/task/tests.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { ResultsFolder } from "../results/folder.ts";
import { checkInBox, type InLabOptions, NoLandlock } from "./ask-judge.ts";
import { findJudgeLab, ownCache, sharedCache } from "./judge-lab.ts";
import { keepCheck } from "./keep-check.ts";
import { readTask } from "./read-task.ts";

export interface CheckOptions
  extends Pick<InLabOptions, "until" | "simulators" | "waves" | "test" | "seed" | "coverage"> {
  /** A folder for the logs, the files that runs write, and the result. */
  out?: string;
  /** Use new containers and no cache. */
  fresh?: boolean;
}

/** The verdict on the task in a folder or a task file. */
export async function checkTask(job: Job, site: Site, path: string, options?: CheckOptions): Promise<CheckResult> {
  return check(job, site, (await readTask(job, [path], { site: async () => site })).snapshot, options);
}

/** The verdict on a snapshot, from containers and a cache that no agent can reach. */
export async function check(
  job: Job,
  site: Site,
  snapshot: TaskSnapshot,
  { out, ...options }: CheckOptions & Pick<InLabOptions, "keep" | "handOff"> = {},
): Promise<CheckResult> {
  // A wrong name must not cost the results that are there.
  chooseCases(casesOf(snapshot.task), { tests: options.test === undefined ? [] : [options.test] });
  if (out === undefined) return inJudgeLab(job, site, snapshot, options);
  const folder = ResultsFolder.claim(job.home, out);
  return keepCheck(folder, snapshot.task, (keep) => inJudgeLab(job, site, snapshot, { ...options, keep }));
}

async function inJudgeLab(
  job: Job,
  site: Site,
  snapshot: TaskSnapshot,
  { fresh, ...rest }: CheckOptions & Pick<InLabOptions, "keep" | "handOff">,
): Promise<CheckResult> {
  const options = { ...rest, progress: job.progress, signal: job.signal };
  const inNewLab = (history?: string, guardsCache = false) =>
    withThrowawayLab(job, site, { purpose: "check", history, ollama: false }, ({ boxes }) =>
      checkInBox(boxes.workbench, snapshot, { ...options, guardsCache }),
    );
  if (fresh) return inNewLab();
  try {
    const lab = await findJudgeLab(job, site);
    if (lab) return await checkInBox(lab.boxes.workbench, snapshot, { ...options, guardsCache: true });
    job.progress({ type: "step", text: "Starting a lab for this check; `airlab up` keeps one ready" });
    return await inNewLab(await sharedCache(job.home), true);
  } catch (error) {
    if (!(error instanceof NoLandlock)) throw error;
    job.progress({ type: "step", text: "With no Landlock here, this check gets a lab and a cache of its own" });
    return inNewLab(await ownCache(job.home, snapshot));
  }
}
