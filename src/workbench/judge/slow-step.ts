import type { JudgeJob } from "./job.ts";

const EVERY_MS = 10_000;

/** Says what is going on, now and then, for as long as it goes on. A quick step says nothing. */
export function whileReporting<T>(job: JudgeJob, describe: () => string, work: Promise<T>): Promise<T> {
  const start = Date.now();
  const timer = setInterval(() => {
    job.progress({ type: "step", text: `${describe()} (${Math.round((Date.now() - start) / 1000)} s)` });
  }, EVERY_MS);
  return work.finally(() => clearInterval(timer));
}
