import { readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { AirlabError, badInput } from "../../../shared/error.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { taskFileIn } from "../../../shared/task/load.ts";
import { isFile, isFolder, isGenerated } from "../../../shared/task/paths.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { readTask } from "../check/read-task.ts";

export interface NamedTask {
  /** Its path from the folder that holds all of the regression's tasks. */
  name: string;
  /** Its folder, or its file if that is not task.yaml. */
  path: string;
  snapshot: TaskSnapshot;
}

const MAX_FOLDERS = 50_000;

/** The tasks that arguments mean: task files, tasks' folders, and folders with tasks somewhere below. */
export async function readTasks(job: Job, typed: string[], site: () => Promise<Site>): Promise<NamedTask[]> {
  const paths = [...new Set(typed.flatMap(tasksAt))];
  let root = dirname(paths[0] ?? "/");
  while (!paths.every((path) => isInside(root, dirname(path)))) root = dirname(root);
  const tasks: NamedTask[] = [];
  for (const path of paths) {
    const name = relative(root, path);
    const { snapshot } = await readTask(job, [path], { site }).catch((error) => {
      const isVague = error instanceof AirlabError && paths.length > 1 && !error.message.includes(path);
      throw isVague ? new AirlabError(`${printable(name)}: ${error.message}`, error.remedy, error.exitCode) : error;
    });
    tasks.push({ name, path, snapshot });
  }
  return tasks;
}

function tasksAt(typed: string): string[] {
  const path = resolve(typed);
  if (isFile(path) && /\.ya?ml$/i.test(path)) return [/^task\.ya?ml$/i.test(basename(path)) ? dirname(path) : path];
  if (!isFolder(path)) {
    const fault = isFile(path) ? "is not a task" : "does not exist";
    throw badInput(printable(`${typed} ${fault}.`), "Give a task's folder or file, or a folder of tasks.");
  }
  const found: string[] = [];
  const folders = [path];
  for (const folder of folders) {
    if (taskFileIn(folder)) found.push(folder);
    else folders.push(...subfoldersOf(folder));
    if (folders.length > MAX_FOLDERS)
      throw badInput(printable(`${typed} has over ${MAX_FOLDERS} folders.`), "Name the tasks.");
  }
  if (found.length > 0) return found.sort();
  throw badInput(printable(`There is no task.yaml in or below ${typed}.`), "Write one with `airlab task init`.");
}

/** With no links: a lab could have made one that leads to another project. */
function subfoldersOf(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith("."))
    .map(({ name }) => join(folder, name))
    .filter((path) => !isGenerated(path));
}
