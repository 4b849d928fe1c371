import { basename } from "node:path";
import { messageOf } from "../../../../shared/error.ts";
import type { Job } from "../../../job.ts";
import { readTask } from "../../check/read-task.ts";
import { openTask } from "../../solve/user-files.ts";
import type { LeftOut, SuiteTask } from "./suite.ts";

export const isTaskFile = (file: string): boolean => /^task\.ya?ml$/i.test(basename(file));

/** A task that `check` reads but `solve` refuses, such as one with nothing to edit, is left out. */
export async function readOwnTask(job: Job, name: string, file: string): Promise<SuiteTask | LeftOut> {
  try {
    const { snapshot, instructions } = await openTask(job, file);
    return { name, snapshot, instructions };
  } catch (refusal) {
    await readTask(job, [file], { forAgent: true });
    return { name, reason: messageOf(refusal) };
  }
}
