import type { Progress } from "../../shared/progress.ts";
import type { Snapshot } from "../../shared/task/snapshot.ts";
import type { Library } from "./libraries.ts";

/** What every stage of one check needs. */
export interface Job {
  snapshot: Snapshot;
  libraries: Library[];
  /** A private folder, removed when the check ends. */
  scratch: string;
  progress: Progress;
  signal?: AbortSignal;
}
