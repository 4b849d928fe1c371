import type { Step } from "../audit/evidence.ts";
import type { Boxes } from "../lab/box.ts";

export interface WorkloadOptions {
  context: number;
  soakMs: number;
  /** Runs just the steps with these ids. */
  only?: string[];
  onStep(step: Step): void;
}

export interface WorkloadResult {
  steps: Step[];
  notExercised: string[];
  contextTokens: number | null;
  versions: Record<string, string>;
}

export async function runWorkload(_boxes: Boxes, _options: WorkloadOptions): Promise<WorkloadResult> {
  const now = Date.now();
  const step = { id: "workload", title: "Workload", ok: false, detail: "No steps yet.", started: now, ended: now };
  return { steps: [step], notExercised: [], contextTokens: null, versions: {} };
}
