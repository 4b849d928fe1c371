import { closeSync, openSync, readFileSync, realpathSync } from "node:fs";

/** A file or folder that a task uses, and how it came to. The host asks whether a lab had a say in that. */
export interface Naming {
  path: string;
  /** The files and folders that led to it. None when the user typed it. */
  by: string[];
  isFolder?: boolean;
  /** `path` is $NAME: a variable of the caller, whose value goes into the task. */
  isVariable?: boolean;
}

/** Hears of all that goes into a task. */
export interface TaskTrail {
  named(naming: Naming): void;
  /** `real` is where the bytes lay, whatever becomes of the links on the way. */
  read(path: string, real: string): void;
}

export function readOnTrail(path: string, trail?: TaskTrail): Buffer {
  const file = openSync(path, "r");
  try {
    trail?.read(path, realpathSync.native(process.platform === "linux" ? `/proc/self/fd/${file}` : path));
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}
