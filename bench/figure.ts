import { readFileSync } from "node:fs";
import type { Job } from "../src/host/job.ts";
import type { Site } from "../src/host/lab/site.ts";

/** One measurement, beside its baseline if it has one. A figure with no target shows a limit, or is only of interest. */
export interface Figure {
  name: string;
  unit: string;
  value: number;
  baseline?: number;
  target?: string;
  met?: boolean;
}

export type Benchmark = (job: Job, site: Site) => Promise<Figure[]>;

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** The processor time of the whole machine while `work` runs, since the containers are not this process's children. */
export async function processorSeconds(work: () => Promise<unknown>): Promise<number> {
  const busy = (): number => {
    const [user = 0, nice = 0, system = 0] = readFileSync("/proc/stat", "utf8").split(/\s+/).slice(1).map(Number);
    return (user + nice + system) / 100;
  };
  const before = busy();
  await work();
  return busy() - before;
}

/** The median of each measure. They take turns, so that a slow minute of the machine slows them all. */
export async function medians<const Measures extends (() => Promise<number>)[]>(
  runs: number,
  ...measures: Measures
): Promise<{ [Index in keyof Measures]: number }> {
  const series = measures.map((measure) => ({ measure, values: [] as number[] }));
  for (let run = 0; run < runs; run++) for (const { measure, values } of series) values.push(await measure());
  return series.map(({ values }) => values.sort((a, b) => a - b)[runs >> 1]) as never;
}

export function atMost(name: string, value: number, limit: number, unit = "s"): Figure {
  return { name, unit, value, target: `${limit} ${unit}`, met: value <= limit };
}

/** Without `ratio`, it has no target. */
export function beside(name: string, value: number, baseline: number, ratio?: number): Figure {
  const goal = ratio && { target: `${Number(ratio.toFixed(2))}`, met: value <= baseline * ratio };
  return { name, unit: "s", value, baseline, ...goal };
}
