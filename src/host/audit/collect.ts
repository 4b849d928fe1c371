import { join } from "node:path";
import { AirlabError, Exit } from "../../shared/error.ts";
import type { Job } from "../job.ts";
import type { LaunchedLab } from "../lab/launch.ts";
import type { Mount } from "../lab/mounts/mount.ts";
import { reportChanges } from "../lab/retire.ts";
import { BrokenSeal } from "../lab/seal/seal.ts";
import type { Site } from "../lab/site.ts";
import { withThrowawayLab } from "../lab/throwaway.ts";
import { writeProbeModel } from "../provision/models/tiny-gguf.ts";
import { withScratch } from "../system/scratch.ts";
import type { WorkloadResult } from "./full-workload.ts";
import { failedStep, type Observation, observe } from "./observe.ts";
import type { AuditOptions } from "./options.ts";
import { withStandIn } from "./relay.ts";
import { plantSettings } from "./settings-step.ts";
import { auditWorkspace, requireUpLabSealed } from "./surroundings.ts";
import { chooseWorkload } from "./workload.ts";

export interface Evidence extends Observation {
  /** Absent unless the workload came to its end. */
  work?: WorkloadResult;
  notes: string[];
  /** Those of the lab that is up. */
  upMounts: Mount[];
}

/** Starts a lab, and watches it work. A broken seal or a lab that does not start is evidence too, and is returned. */
export async function collectEvidence(job: Job, site: Site, options: AuditOptions): Promise<Evidence> {
  const started = Date.now();
  const { config } = site.lab;
  const { without, exec: { image } = {} } = options;
  const workload = chooseWorkload(job, config, options);
  const notes: string[] = [];
  const upMounts: Mount[] = [];
  let work: WorkloadResult | undefined;

  job.progress({ type: "step", text: "Auditing a fresh lab" });
  const seen = await withScratch(job.home, async (scratch) => {
    const up = await requireUpLabSealed(job, site);
    notes.push(...up.notes);
    upMounts.push(...up.mounts);
    const models = join(scratch, "models");
    await writeProbeModel(models, config.context);
    const workspace = await auditWorkspace(job, options, scratch);
    const rewriteSettings = options.exec ? undefined : await plantSettings(workspace, config);
    const seen = await withStandIn(config, (relay, exerciseRelay) =>
      withThrowawayLab(job, site, { purpose: "audit", workspace, models, without, image, ...relay }, (lab) => {
        notes.push(...notesOn(lab, site.engine.isRootless, image));
        return observe(job, lab, image !== undefined, async () => {
          work = await workload(lab.boxes, rewriteSettings);
          return [...work.steps, ...(await exerciseRelay(lab.boxes))];
        });
      }),
    );
    if (options.exec) await reportChanges(job, workspace, started);
    return seen;
  }).catch((error) => {
    job.signal.throwIfAborted();
    return failureAsEvidence(error, started);
  });
  return { ...seen, work, notes, upMounts };
}

function failureAsEvidence(error: unknown, started: number): Observation {
  const nothing = { canaries: [], snapshot: undefined };
  if (error instanceof BrokenSeal) return { ...nothing, sealed: error.checks, mounts: error.mounts, steps: [] };
  if (!(error instanceof AirlabError) || error.exitCode === Exit.badInput) throw error;
  return { ...nothing, sealed: [], steps: [failedStep("start", "The lab started", error, started)] };
}

function notesOn({ facts, terms }: LaunchedLab, isRootless: boolean, image?: string): string[] {
  const notes: string[] = [];
  if (!isRootless && facts.find(({ service }) => service === "workbench")?.kernel?.uid === 0) {
    notes.push(
      "The workbench ran as uid 0, with no capabilities, because root owns its workspace. Work as an ordinary user to avoid that.",
    );
  }
  if (image) notes.push(`The command ran in ${image} (${terms.images.workbench}), not in the workbench's image.`);
  return notes;
}
