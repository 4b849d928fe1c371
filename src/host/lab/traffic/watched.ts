import type { Canary, CanaryRun, NetworkAttempt, TrafficSnapshot } from "../../../shared/traffic/snapshot.ts";
import type { Check } from "../../evidence.ts";

export interface Traffic {
  /** Absent when the sentinel did not answer. */
  snapshot: TrafficSnapshot | undefined;
  canaries: CanaryRun[];
}

const AGAIN = "Run the audit again. If this repeats, read the sentinel container's log.";
/** A busy sentinel stamps a packet some time after it was sent. */
const LATE_MS = 5000;

/** Was the lab watched all along, and what did it try, leaving out the canaries? */
export function analyzeTraffic({ snapshot, canaries }: Traffic): { watched: Check[]; attempts: NetworkAttempt[] } {
  if (!snapshot) return { watched: [aliveCheck(["It did not answer at the end of the audit."])], attempts: [] };
  const attempts = structuredClone(snapshot.attempts);
  let missedCanaries = 0;
  const canaryChecks = (["before", "after"] as const).map((phase) => {
    const run = canaries.find((each) => each.phase === phase);
    const missed = run?.sent.filter((canary) => !strikeOut(attempts, canary, run)) ?? [];
    missedCanaries += missed.length;
    return canaryCheck(phase, run, missed);
  });
  return {
    watched: [aliveCheck(snapshot.faults), ...canaryChecks, counterCheck(snapshot)],
    attempts: [...attempts.filter(({ count }) => count > 0), ...unexplained(snapshot, missedCanaries)],
  };
}

/** A canary excuses one try, to its own random target, at its own time. A copy of it remains a finding. */
function strikeOut(attempts: NetworkAttempt[], canary: Canary, run: CanaryRun): boolean {
  const match = attempts.find(
    (attempt) =>
      attempt.count > 0 &&
      attempt.first >= run.started &&
      attempt.first <= run.ended + LATE_MS &&
      (["protocol", "host", "address", "port"] as const).every((field) => attempt[field] === canary[field]),
  );
  if (!match) return false;
  match.count -= 1;
  match.bursts = match.bursts
    ?.map(([time, count], index): [number, number] => [time, index === 0 ? count - 1 : count])
    .filter(([, count]) => count > 0);
  return true;
}

function check(id: string, title: string, problem: string | undefined, finding: string): Check {
  return problem ? { id, title, ok: false, detail: problem, remedy: AGAIN } : { id, title, ok: true, detail: finding };
}

function aliveCheck(faults: string[]): Check {
  return check("sentinel-alive", "The sentinel ran throughout", faults.join(" "), "It answered, and had no fault.");
}

function canaryCheck(phase: CanaryRun["phase"], run: CanaryRun | undefined, missed: Canary[]): Check {
  const kinds = (list: Canary[]): string => list.map(({ kind }) => kind).join(", ");
  const sent = run?.sent ?? [];
  let problem: string | undefined;
  if (run?.error || sent.length === 0) problem = `Not sent: ${run?.error ?? "the audit did not get that far"}`;
  else if (missed.length > 0) problem = `Not seen: ${kinds(missed)}.`;
  const finding = `${sent.length} of ${sent.length}: ${kinds(sent)}.`;
  return check(`canaries-${phase}`, `Canaries were seen ${phase} the workload`, problem, finding);
}

function counterCheck({ counted, logged, unrouted }: TrafficSnapshot): Check {
  const figures = `The kernel counted ${counted} packets, the sentinel read ${logged}, and ${unrouted} sends had no route.`;
  const agree = logged >= counted && unrouted === 0;
  return check("kernel-counters", "The kernel's counters agree with the log", agree ? undefined : figures, figures);
}

/** A missed canary has failed its own check. Its one packet is not also held against the workload. */
function unexplained({ counted, logged, unrouted, taken }: TrafficSnapshot, missedCanaries: number): NetworkAttempt[] {
  const unnamed = "only the kernel's counter shows it";
  return [
    { count: counted - logged - missedCanaries, detail: "packets that the sentinel missed" },
    { count: unrouted, detail: "sends with no route" },
  ]
    .filter(({ count }) => count > 0)
    .map((found) => ({ protocol: "unknown", ...found, unnamed, first: taken, last: taken }));
}
