import type { Progress } from "../../shared/progress.ts";
import type { SimulatorName } from "../../shared/task/schema.ts";
import type { Snapshot } from "../../shared/task/snapshot.ts";
import type { Library } from "./libraries.ts";

export interface JudgeOptions {
  /** Stop after this stage. The result is then not the task's verdict. */
  until?: "lint" | "run";
  /** Use these in place of the task's simulators. */
  simulators?: SimulatorName[];
  /** Write a VCD file here, of the first run that failed, or else of the first run. */
  waves?: string;
  progress?: Progress;
  signal?: AbortSignal;
  /** Where libraries are installed. Default: $AIRLAB_LIBRARIES, else /opt/libraries. */
  libraryFolder?: string;
}

/** What every stage of one check needs. */
export interface Job {
  snapshot: Snapshot;
  libraries: Library[];
  /** A private folder, removed when the check ends. */
  scratch: string;
  progress: Progress;
  signal?: AbortSignal;
}
