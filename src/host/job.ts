import type { Progress } from "../shared/progress.ts";
import { findHome, type Home } from "./home.ts";
import type { LabRecord } from "./lab/lab-record.ts";

/** What every long operation needs: where state lives, whom to tell, and when to stop. */
export interface Job {
  home: Home;
  progress: Progress;
  /** Aborted by Ctrl-C. An operation then cleans up and rejects. */
  signal: AbortSignal;
  /** Hears of the seal and the attempts of each lab that is started for the job alone. */
  witness?(lab: LabRecord): void;
}

/** A job in `AIRLAB_HOME`. Left to itself, it tells nobody and never stops early. */
export function createJob({
  progress = () => {},
  signal = new AbortController().signal,
}: Partial<Pick<Job, "progress" | "signal">> = {}): Job {
  return { home: findHome(), progress, signal };
}
