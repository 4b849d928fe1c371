import type { CheckResult } from "../../../shared/check/result.ts";
import { findTask } from "../../../shared/task/load.ts";
import { type TaskSnapshot, takeSnapshot } from "../../../shared/task/snapshot.ts";
import type { Job } from "../../job.ts";
import { findLab, isCurrent } from "../../lab/lasting.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { ownFolders } from "../../lab/variables.ts";
import { checkInBox, type InLabOptions } from "./ask-judge.ts";

export interface CheckOptions extends Pick<InLabOptions, "until" | "simulators" | "waves"> {
  /** Use new containers and an empty HOME, so that nothing an agent left behind can touch the verdict. */
  fresh?: boolean;
}

/** The verdict on the task in a folder or a task file. */
export async function checkTask(job: Job, site: Site, path: string, options?: CheckOptions): Promise<CheckResult> {
  return check(job, site, takeSnapshot(await findTask([path])), options);
}

/** The verdict on a snapshot: from the lab if it is up, or else from one that lasts only for this check. */
export async function check(
  job: Job,
  site: Site,
  snapshot: TaskSnapshot,
  { fresh, ...rest }: CheckOptions = {},
): Promise<CheckResult> {
  const options = { ...rest, progress: job.progress, signal: job.signal };
  const running = fresh ? undefined : await findLab(job, site.engine);
  if (running && (await isCurrent(running, site))) return checkInBox(running.boxes.workbench, snapshot, options);

  if (!fresh) job.progress({ type: "step", text: "Starting a lab for this check; `airlab up` keeps one ready" });
  // The lasting lab's HOME holds the build cache.
  const history = fresh ? undefined : ownFolders(job.home, snapshot.task.folder).history;
  return withThrowawayLab(job, site, { history, ollama: false }, (lab) =>
    checkInBox(lab.boxes.workbench, snapshot, options),
  );
}
