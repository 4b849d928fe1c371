import { availableParallelism, loadavg } from "node:os";
import { messageOf } from "../../shared/error.ts";
import type { StepReport } from "../../shared/workload/catalogue.ts";
import {
  LONGEST_TIMER_MS,
  MAX_SLOWDOWN,
  type Plan,
  SIDE_STEPS,
  type StepId,
  timeLimitMs,
} from "../../shared/workload/catalogue.ts";
import { Bench } from "./bench.ts";
import { STEP_CODE } from "./steps/index.ts";

// With a rule dropped, a step can wait 70 s for each download, long after the attempt was seen.
const IMPATIENT_MS = 30_000;
// The later steps need the server that first-start waits for.
const PATIENT: StepId[] = ["context", "first-start", "soak"];
const FIRST: StepId[] = ["context", "first-start"];

/** How many times slower than usual this machine is, so that other work on it does not fail a step. */
const slowdown = () => Math.min(MAX_SLOWDOWN, Math.ceil((loadavg()[0] ?? 0) / availableParallelism()) || 1);

/**
 * Does the planned steps inside the workbench, and reports each as it ends. Those that need no server run beside the
 * others, unless a leak is being tracked down or there is only one processor.
 */
export async function perform(
  plan: Plan,
  workspace: string,
  isImpatient: boolean,
  report: (step: StepReport) => void,
): Promise<void> {
  const bench = await Bench.open(plan, workspace);
  async function inTurn(ids: StepId[]): Promise<void> {
    for (const id of plan.steps.filter((each) => ids.includes(each))) report(await performStep(bench, id, isImpatient));
  }
  try {
    if (plan.isSerial || isImpatient || availableParallelism() < 2) return await inTurn(plan.steps);
    // OpenCode's first start must find its home empty, and the soak is the wait after all else.
    await Promise.all(FIRST.map((id) => inTurn([id])));
    const rest = plan.steps.filter((id) => !FIRST.includes(id) && id !== "soak");
    await Promise.all([inTurn(rest.filter((id) => !SIDE_STEPS[id])), inTurn(rest.filter((id) => SIDE_STEPS[id]))]);
    await inTurn(["soak"]);
  } finally {
    await bench.close();
  }
}

async function performStep(bench: Bench, id: StepId, isImpatient: boolean): Promise<StepReport> {
  const started = Date.now();
  const limitMs = Math.min(
    LONGEST_TIMER_MS,
    slowdown() * (isImpatient && !PATIENT.includes(id) ? IMPATIENT_MS : timeLimitMs(id, bench.plan)),
  );
  const signal = AbortSignal.timeout(limitMs);
  const outcome = await STEP_CODE[id](bench, signal).then(
    (detail) => ({ ok: true, detail }),
    (error) => {
      const why = error instanceof Error ? messageOf(error) : JSON.stringify(error);
      return { ok: false, detail: signal.aborted ? `Not done in ${limitMs / 1000} s. ${why}` : why };
    },
  );
  return { id, ...outcome, started, ended: Date.now(), facts: bench.facts };
}
