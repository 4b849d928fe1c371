import { basename, dirname } from "node:path";
import { loadTask } from "../../../shared/task/load.ts";
import { entriesOf } from "../../../shared/task/paths.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { askLocalFusesoc } from "../../judge/local-cores.ts";
import { realPath } from "./changes.ts";

export interface FoundTask {
  file: string;
  task: Task;
}

/** The task in a folder, or in the nearest one above it. One that does not load may be what the user is writing. */
export async function taskAround(folder: string): Promise<FoundTask | undefined> {
  try {
    const file = entriesOf(folder).find((entry) => /^task\.ya?ml$/i.test(basename(entry)));
    if (file) return { file, task: await loadTask(file, undefined, askLocalFusesoc) };
  } catch {
    return undefined;
  }
  return dirname(folder) === folder ? undefined : taskAround(dirname(folder));
}

/** The tasks that may have a say on a file: the session's, and the one around the file. */
export async function tasksFor(folder: string, file: string): Promise<FoundTask[]> {
  const [own, near] = await Promise.all([taskAround(folder), taskAround(dirname(file))]);
  return [own, near?.file === own?.file ? undefined : near].filter((found) => found !== undefined);
}

export const mayEdit = ({ folder, edit }: Task, file: string): boolean =>
  edit.some((path) => realPath(folder, path) === file);
