import { badInput, messageOf } from "../../shared/error.ts";
import { suggest } from "../../shared/text/suggest.ts";
import {
  type Facts,
  LONGEST_TIMER_MS,
  MAX_SLOWDOWN,
  type Plan,
  STEP_IDS,
  STEPS,
  type StepId,
  stepReportSchema,
  timeLimitMs,
} from "../../shared/workload/catalogue.ts";
import type { Step } from "../evidence.ts";
import type { Boxes } from "../lab/engine/box.ts";
import { startJsonLines } from "../lab/engine/json-lines.ts";

export interface WorkloadOptions {
  context: number;
  soakMs: number;
  /** Runs just the steps with these ids. */
  only?: string[];
  onStep(step: Step): void;
}

export interface WorkloadResult extends Facts {
  steps: Step[];
  notExercised: string[];
}

const NEVER_EXERCISED = [
  "A trained model (a script plays it, and Ollama serves a tiny generated one)",
  "The web page in a browser, which is outside the lab (its files are loaded, but not run)",
  "Commands whose purpose is to go online, such as opencode upgrade and ollama pull",
  "The tools of your own plugins and MCP servers",
  "The permission overrides in lab.yaml",
];

/** The ids that `only` picks, in the order in which they run. */
export function chooseSteps(soakMs: number, only?: string[]): StepId[] {
  const unknown = only?.find((id) => !Object.hasOwn(STEPS, id));
  if (unknown !== undefined) throw badInput(`The workload has no step "${unknown}".`, suggest(unknown, STEP_IDS));
  return STEP_IDS.filter((id) => (id === "soak" && soakMs > 0) || (only ? only.includes(id) : id !== "soak"));
}

/** Runs the workload in the workbench. A step that fails, or never reports, comes back with `ok: false`. */
export async function runWorkload(boxes: Boxes, options: WorkloadOptions): Promise<WorkloadResult> {
  const { context, soakMs, only, onStep } = options;
  const plan: Plan = { steps: chooseSteps(soakMs, only), context, soakMs, isSerial: only !== undefined };
  const steps: Step[] = [];
  let facts: Facts = { contextTokens: null, versions: {} };
  const add = (step: Step) => {
    steps.push(step);
    onStep(step);
  };

  const timeoutMs = Math.min(
    LONGEST_TIMER_MS,
    plan.steps.reduce((sum, id) => sum + MAX_SLOWDOWN * timeLimitMs(id, plan), 60_000),
  );
  const command = ["node", "/opt/airlab/workload.mjs", JSON.stringify(plan)];
  const { messages, result } = startJsonLines(boxes.workbench, command, stepReportSchema.parse, { timeoutMs });
  const missing = new Set(plan.steps);
  for await (const { facts: measured, ...step } of messages) {
    if (!missing.delete(step.id)) continue;
    facts = measured;
    add({ ...step, title: STEPS[step.id] });
  }
  const trouble = await result.then(({ timedOut, exitCode, stderr }) => {
    if (timedOut) return "The workload ran out of time.";
    return exitCode === 0 ? undefined : `The workload ended with ${exitCode}. ${stderr.trim().slice(-500)}`.trim();
  }, messageOf);

  const now = Date.now();
  const failed = (id: string, title: string, detail: string) =>
    add({ id, title, ok: false, detail, started: now, ended: now });
  for (const id of missing) failed(id, STEPS[id], trouble ?? "The step did not report.");
  steps.sort((a, b) => STEP_IDS.indexOf(a.id as StepId) - STEP_IDS.indexOf(b.id as StepId));
  if (trouble && missing.size === 0) failed("end", "The workload ends cleanly", trouble);

  const left = STEP_IDS.filter((id) => !plan.steps.includes(id)).map((id) =>
    id === "soak" ? "Timers that fire after the workload ends (use --soak)" : `${STEPS[id]} (left out)`,
  );
  return { ...facts, steps, notExercised: [...left, ...NEVER_EXERCISED] };
}
