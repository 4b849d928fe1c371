import { availableParallelism, loadavg } from "node:os";
import { messageOf } from "../../shared/error.ts";
import type { StepReport } from "../../shared/workload/catalogue.ts";
import {
  LONGEST_TIMER_MS,
  MAX_SLOWDOWN,
  type Plan,
  type StepId,
  timeLimitMs,
} from "../../shared/workload/catalogue.ts";
import { Bench } from "./bench.ts";
import { STEP_CODE } from "./steps/index.ts";

// With a rule dropped, a step can wait 70 s for each download, long after the attempt was seen.
const IMPATIENT_MS = 30_000;
// The later steps need the server that first-start waits for.
const PATIENT: StepId[] = ["context", "first-start", "soak"];

/** How many times slower than usual this machine is, so that other work on it does not fail a step. */
const slowdown = () => Math.min(MAX_SLOWDOWN, Math.ceil((loadavg()[0] ?? 0) / availableParallelism()) || 1);

/** Does the planned steps inside the workbench, one at a time, so that an attempt belongs to one step. */
export async function* perform(plan: Plan, workspace: string, isImpatient: boolean): AsyncGenerator<StepReport> {
  const bench = await Bench.open(plan, workspace);
  try {
    for (const id of plan.steps) {
      const started = Date.now();
      const limitMs = Math.min(
        LONGEST_TIMER_MS,
        slowdown() * (isImpatient && !PATIENT.includes(id) ? IMPATIENT_MS : timeLimitMs(id, plan)),
      );
      const signal = AbortSignal.timeout(limitMs);
      const outcome = await STEP_CODE[id](bench, signal).then(
        (detail) => ({ ok: true, detail }),
        (error) => {
          const why = error instanceof Error ? messageOf(error) : JSON.stringify(error);
          return { ok: false, detail: signal.aborted ? `Not done in ${limitMs / 1000} s. ${why}` : why };
        },
      );
      yield { id, ...outcome, started, ended: Date.now(), facts: bench.facts };
    }
  } finally {
    await bench.close();
  }
}
