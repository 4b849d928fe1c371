import type { NetworkAttempt } from "../../../shared/traffic/snapshot.ts";
import type { Step } from "../../evidence.ts";

/** Names the step that was running. An attempt that recurs in several steps becomes one attempt for each. */
export function assignSteps(attempts: NetworkAttempt[], steps: Step[]): NetworkAttempt[] {
  // Where steps overlap, the one that began last is the more precise.
  const latestFirst = steps.toSorted((a, b) => b.started - a.started);
  return attempts
    .flatMap(({ bursts, ...attempt }) => {
      const parts = new Map<string | undefined, NetworkAttempt>();
      for (const [time, count] of bursts ?? [[attempt.first, attempt.count]]) {
        const step = latestFirst.find(({ started, ended }) => started <= time && time <= ended)?.id;
        const part = parts.get(step) ?? { ...attempt, ...(step && { step }), first: time, count: 0 };
        parts.set(step, { ...part, last: time, count: part.count + count });
      }
      const split = [...parts.values()];
      const end = Math.max(...split.map(({ last }) => last));
      return split.map((part) => (part.last === end ? { ...part, last: attempt.last } : part));
    })
    .sort((a, b) => a.first - b.first);
}
