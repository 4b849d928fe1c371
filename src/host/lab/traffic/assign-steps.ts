import type { NetworkAttempt } from "../../../shared/traffic/snapshot.ts";
import { SERVER_COMMAND, SIDE_STEPS } from "../../../shared/workload/catalogue.ts";
import type { Step } from "../../evidence.ts";

/** Names the step that was running. An attempt that recurs in several steps becomes one attempt for each. */
export function assignSteps(attempts: NetworkAttempt[], steps: Step[]): NetworkAttempt[] {
  // Where steps overlap, the one that began last is the more precise.
  const latestFirst = steps.toSorted((a, b) => b.started - a.started);
  return attempts
    .flatMap(({ bursts, ...attempt }) => {
      const parts = new Map<string, NetworkAttempt>();
      for (const [time, count] of bursts ?? [[attempt.first, attempt.count]]) {
        const running = latestFirst.filter(({ started, ended }) => started <= time && time <= ended);
        const [step, orStep] = likeliest(attempt, running);
        const key = `${step} ${orStep}`;
        const part = parts.get(key) ?? {
          ...attempt,
          ...(step && { step }),
          ...(orStep && { orStep }),
          first: time,
          count: 0,
        };
        parts.set(key, { ...part, last: time, count: part.count + count });
      }
      const split = [...parts.values()];
      const end = Math.max(...split.map(({ last }) => last));
      return split.map((part) => (part.last === end ? { ...part, last: attempt.last } : part));
    })
    .sort((a, b) => a.first - b.first);
}

/** The one step that the sender belongs to, or else the step of each of the workload's two lanes. */
function likeliest({ command = "" }: Pick<NetworkAttempt, "command">, running: Step[]): string[] {
  const side = running.find(({ id }) => SIDE_STEPS[id])?.id;
  const main = running.find(({ id }) => !SIDE_STEPS[id])?.id;
  if (side && SIDE_STEPS[side]?.test(command)) return [side];
  if (main && SERVER_COMMAND.test(command)) return [main];
  return [main, side].flatMap((id) => id ?? []);
}
