import type { Job } from "../src/host/job.ts";
import type { Site } from "../src/host/lab/site.ts";

/** One measurement, beside its target and, where there is one, the same work done by hand. */
export interface Figure {
  name: string;
  unit: string;
  value: number;
  baseline?: number;
  target: string;
  met: boolean;
}

export type Benchmark = (job: Job, site: Site) => Promise<Figure[]>;

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

export function atMost(name: string, value: number, limit: number, unit = "s"): Figure {
  return { name, unit, value, target: `at most ${limit} ${unit}`, met: value <= limit };
}
