import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { AttemptClock } from "../../src/host/work/solve/attempt-clock.ts";

function running() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const [user, contest] = [new AbortController(), new AbortController()];
  const clock = new AttemptClock(user.signal, contest.signal);
  const isAbandonedAfter = (ms) => vi.advanceTimersByTime(ms) && clock.abandoned.aborted;
  return { user, contest, clock, isAbandonedAfter };
}

test("after Ctrl-C, a working agent has a minute to hand over its files", () => {
  const { user, clock, isAbandonedAfter } = running();
  const signal = clock.start(3_600_000);
  expect([signal.aborted, clock.cutoff]).toEqual([false, undefined]);
  user.abort();
  expect([signal.aborted, clock.cutoff]).toEqual([true, "interrupted"]);
  expect([isAbandonedAfter(59_000), isAbandonedAfter(1000)]).toEqual([false, true]);
});

test("the lab goes at once if the agent has not started", () => {
  const { user, isAbandonedAfter } = running();
  user.abort();
  expect(isAbandonedAfter(0)).toBe(true);
});

test("the lab goes at once if another attempt has won", () => {
  const { contest, clock, isAbandonedAfter } = running();
  clock.start(3_600_000);
  contest.abort();
  expect([clock.cutoff, isAbandonedAfter(0)]).toEqual(["beaten", true]);
});

test("the time limit stops the agent, but not the check of its last files", async () => {
  const { clock, isAbandonedAfter } = running();
  await once(clock.start(1), "abort");
  expect([clock.cutoff, clock.cancelled.aborted]).toEqual(["time", false]);
  clock.dispose();
  expect(isAbandonedAfter(60_000)).toBe(false);
});
