import { join, relative, resolve } from "node:path";
import type { TaskSnapshot } from "../task/snapshot.ts";

/** The nearest folder that holds all of a task, whose paths may start with "../". */
export function rootOf({ task, files, folders }: TaskSnapshot): string {
  const climbs = [...files.keys(), ...folders, ...task.include, ...task.data].map(
    (path) => /^(\.\.(\/|$))*/.exec(path)?.[0] ?? "",
  );
  return resolve(
    task.folder,
    climbs.reduce((longest, climb) => (climb.length > longest.length ? climb : longest), ""),
  );
}

/** A path of the task, relative to that folder. */
export const fromRoot = (snapshot: TaskSnapshot, path: string): string =>
  relative(rootOf(snapshot), join(snapshot.task.folder, path));
