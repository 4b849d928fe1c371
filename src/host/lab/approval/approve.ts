import type { Job } from "../../job.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { readTask } from "../../work/check/read-task.ts";
import { writeJournal } from "../journal/append.ts";
import { collectEvents } from "../journal/collect.ts";
import { firstOf } from "../journal/entry.ts";
import { requireAllowedLab } from "../site-policy/enforce.ts";
import { type LabReview, reviewLab } from "./review.ts";
import { approveReach, describeReach, waitingReaches, withdrawReach } from "./task-reach.ts";

/** All that waits for approval: in the lab's settings, and in the tasks of the workspaces around `folder`. */
export async function findWaiting(job: Job, lab: Lab, folder: string): Promise<LabReview> {
  await requireAllowedLab(job.home, lab);
  await collectEvents(job);
  const review = await reviewLab(job.home, lab);
  // What a task no longer asks for must not be approved along with something else.
  for (const reach of await waitingReaches(job.home, folder)) {
    await withdrawReach(job.home, reach);
    await readTask(job, reach.asked.paths, { top: reach.asked.top, forAgent: true }).catch(() => {});
  }
  const reaches = await waitingReaches(job.home, folder);
  const changes = [...review.changes, ...reaches.flatMap(describeReach)];
  return {
    changes,
    async accept() {
      await writeJournal(job, { kind: "approval", file: lab.file, changes: firstOf(changes) });
      await review.accept();
      for (const reach of reaches) await approveReach(job.home, reach);
    },
  };
}
