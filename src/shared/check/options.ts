import type { Progress } from "../progress.ts";
import type { SimulatorName } from "../task/schema.ts";
import type { Keeper } from "./kept-file.ts";

export interface JudgeOptions {
  /** Stop after this stage. The result is then not the task's verdict. */
  until?: "lint" | "run";
  /** Use these in place of the task's simulators. */
  simulators?: SimulatorName[];
  /** Only the tests of this name, which may have *. */
  test?: string;
  /** This seed, in place of the task's. */
  seed?: number;
  /** Measure coverage, and name this many of the lines that have gaps. */
  coverage?: { gaps: number };
  /** Gets the logs, the files that runs write, and the waveform of a failure. */
  keep?: Keeper;
  /** Write a .vcd or .fst file here, of the first run that failed, or else of the first run. */
  waves?: string;
  /** HOME outlasts this check, so no simulation may write there. It needs Landlock. */
  guardsCache?: boolean;
  progress?: Progress;
  signal?: AbortSignal;
  /** Where libraries are installed. Default: $AIRLAB_LIBRARIES, else /opt/libraries. */
  libraryFolder?: string;
}
