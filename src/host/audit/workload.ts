import { AirlabError } from "../../shared/error.ts";
import type { Step } from "../evidence.ts";
import type { Job } from "../job.ts";
import type { Box, Boxes } from "../lab/engine/box.ts";
import type { LabConfig } from "../provision/lab-file/lab-schema.ts";
import { runLine } from "./exec-workload.ts";
import { runWorkload, type WorkloadResult } from "./full-workload.ts";
import { failedStep } from "./observe.ts";
import type { AuditOptions } from "./options.ts";
import { SETTINGS_STEP } from "./settings-step.ts";
import { chooseSmokes, runSmokes } from "./tools.ts";

/** The work that a lab does while it is watched. */
export type Workload = (boxes: Boxes, rewriteSettings?: (workbench: Box) => Promise<Step>) => Promise<WorkloadResult>;

const EXEC_TIMEOUT_MS = 600_000;

/** One shell line, or else lab.yaml's smoke commands and airlab's own steps. It refuses an unknown step at once. */
export function chooseWorkload(job: Job, config: LabConfig, { exec, only, soakMs = 0 }: AuditOptions): Workload {
  const { smokes, left, rest } = chooseSmokes(
    config,
    only?.filter((id) => id !== SETTINGS_STEP.id),
  );
  if (exec) {
    return async (boxes) => ({
      steps: await runLine(job, boxes, { ...exec, soakMs, timeoutMs: exec.timeoutMs ?? EXEC_TIMEOUT_MS }),
      contextTokens: null,
      versions: {},
      notExercised: ["Everything but this command."],
    });
  }
  const onStep = (step: Step) => job.progress({ type: "step", text: `${step.ok ? "Done" : "Failed"}: ${step.title}` });
  return async (boxes, rewriteSettings) => {
    const smoked = await runSmokes(job, boxes, smokes, onStep);
    const own = await runWorkload(boxes, { context: config.context, soakMs, only: rest, onStep });
    const rewrite = only?.includes(SETTINGS_STEP.id) !== false && (await rewriteSettings?.(boxes.workbench));
    if (rewrite) onStep(rewrite);
    const steps = [...smoked, ...own.steps, ...(rewrite ? [rewrite] : []), ...(only ? [partialStep()] : [])];
    const skipped = rewrite ? [] : [`${SETTINGS_STEP.title} (left out)`];
    return { ...own, steps, notExercised: [...left, ...skipped, ...own.notExercised] };
  };
}

function partialStep(): Step {
  const why = new AirlabError("Only some steps were asked for.", "Run the audit without --only.");
  return failedStep("whole", "The whole workload ran", why, Date.now());
}
