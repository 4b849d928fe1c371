import { basename } from "node:path";
import { takeSnapshot } from "../../../shared/task/snapshot.ts";
import { changesOf, realPath } from "./changes.ts";
import type { Hooks, Surroundings } from "./hooks.ts";
import { mayEdit, tasksFor } from "./tasks.ts";

/** The model changes the test instead of the design. */
export function protectedFiles({ folder }: Surroundings): Hooks {
  return {
    async "tool.execute.before"({ tool }, { args }) {
      for (const { file } of changesOf(folder, tool, args)) {
        for (const { file: taskFile, task } of await tasksFor(folder, file)) {
          if (mayEdit(task, file)) break;
          const used = [taskFile, ...takeSnapshot(task).files.keys()];
          if (!used.some((path) => realPath(task.folder, path) === file)) continue;
          const allowed = task.edit.join(", ") || "none of its files";
          throw new Error(`${basename(file)} is protected, and was not changed. The task lets you change ${allowed}.`);
        }
      }
    },
  };
}
