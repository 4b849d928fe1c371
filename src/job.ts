import type { Home } from "./home.ts";
import type { Progress } from "./progress.ts";

/** What every long operation needs: where state lives, whom to tell, and when to stop. */
export interface Job {
  home: Home;
  progress: Progress;
  /** Aborted by Ctrl-C. An operation then cleans up and rejects. */
  signal: AbortSignal;
}
