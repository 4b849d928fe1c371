import { existsSync } from "node:fs";
import type { TaskTrail } from "./naming.ts";
import { typedPath } from "./paths.ts";
import type { TaskNote, ToolFlags } from "./schema.ts";
import type { Origin, TaskVariables } from "./variables.ts";

/** All that one key of a task gives, through its file lists and cores. Paths are absolute. */
export interface Sources {
  files: string[];
  /** Those of `files` that the key itself names. */
  named: string[];
  include: string[];
  data: string[];
  defines: string[];
  plusargs: string[];
  libraries: string[];
  parameters: Record<string, string>;
  timescales: string[];
  flags: ToolFlags;
  /** From -y and +libext+. */
  searched: string[];
  endings: string[];
  notes: TaskNote[];
}

export type SourcesByKey = Record<"design" | "testbench" | "assertions", Sources> & { edit?: Sources };

export const noSources = (): Sources => ({
  ...{ files: [], named: [], include: [], data: [], defines: [], plusargs: [], libraries: [], timescales: [] },
  ...{ parameters: {}, flags: { verilator: [], icarus: [], c: [] }, searched: [], endings: [], notes: [] },
});

/** The task that is being read. */
export interface TaskReading extends Origin {
  folder: string;
  variables: TaskVariables;
  trail?: TaskTrail;
}

/** A path that task.yaml gives. A name that really has a $ in it stays as it is. */
export function pathInTask(reading: TaskReading, typed: string): { base: string; path: string } {
  const { folder, variables } = reading;
  const { path, base = folder } = existsSync(typedPath(folder, typed))
    ? { path: typed }
    : variables.inPath(typed, reading);
  return { base, path };
}
