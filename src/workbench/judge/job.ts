import type { Progress } from "../../shared/progress.ts";
import type { TaskSnapshot } from "../../shared/task/snapshot.ts";
import type { CocotbInstall } from "./cocotb/install.ts";
import type { Library } from "./libraries.ts";

/** What every stage of one check needs. */
export interface JudgeJob {
  snapshot: TaskSnapshot;
  libraries: Library[];
  /** Set if the testbench is cocotb's. */
  cocotb?: CocotbInstall;
  /** A private folder, removed when the check ends. */
  scratch: string;
  guardsCache?: boolean;
  progress: Progress;
  signal?: AbortSignal;
}
