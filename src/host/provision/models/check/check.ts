import { AirlabError, badInput } from "../../../../shared/error.ts";
import { isRightCall, type Trial, type TrialPlan } from "../../../../shared/model/trial.ts";
import type { Check } from "../../../evidence.ts";
import type { Job } from "../../../job.ts";
import type { RunningLab } from "../../../lab/containers.ts";
import { findLabs } from "../../../lab/projects.ts";
import { relayFolderOf } from "../../../lab/relay/folders.ts";
import type { Site } from "../../../lab/site.ts";
import { isCurrent } from "../../../lab/standing.ts";
import { withThrowawayLab } from "../../../lab/throwaway.ts";
import { lastLines } from "../../../system/program.ts";
import { assessModel, estimateMemory } from "./assess.ts";
import { saveFindings } from "./findings.ts";
import { readProfile } from "./profile.ts";
import { targetOf } from "./target.ts";

export interface ModelReport {
  name: string;
  ok: boolean;
  checks: Check[];
  /** `tokens` is null unless it was measured. */
  context: { asked: number; trained: number | null; tokens: number | null };
  memory: { weights: number; cache: number; total: number; available: number };
  tokensPerSecond: number | null;
  sampling: Record<string, number>;
}

/** Runs a model in the sealed lab, and judges it. */
export async function checkModel(
  job: Job,
  site: Site,
  name: string,
  { memory, quick = false }: { memory?: string; quick?: boolean } = {},
): Promise<ModelReport> {
  const target = await targetOf(site.lab.config, memory);
  if (site.lab.config.server?.models.some((model) => model.toLowerCase() === name)) {
    const text = `The lab uses ${name} on the server that lab.yaml names. This checks only a copy in the store.`;
    job.progress({ type: "notice", text });
  }
  const profile = await readProfile(job.home.models, name);
  if (profile.embeds)
    throw badInput(`${name} makes embeddings, and cannot chat.`, "Try it with `airlab lookup --index`.");
  const work = (lab: RunningLab) => tryInLab(job, lab, { model: name, context: target.context, quick });
  // A second lab would load the weights a second time.
  const running = (await findLabs(job, site.engine)).find(({ listed }) => !relayFolderOf(listed));
  const trial = await (running && !site.lab.config.server && (await isCurrent(running, site))
    ? work(running)
    : withThrowawayLab(job, site, { models: job.home.models, ownOllama: true }, work));
  const checks = assessModel(profile, target, trial);
  if (!("error" in trial)) await saveFindings(job.home, name, trial.answers.some(isRightCall));
  const { context, writing } = "error" in trial ? { context: undefined, writing: undefined } : trial;
  return {
    name,
    ok: checks.every(({ ok }) => ok),
    checks,
    context: { asked: target.context, trained: profile.trainedContext ?? null, tokens: context?.tokens ?? null },
    memory: { ...estimateMemory(profile, target.context), available: target.memory.bytes },
    tokensPerSecond: writing?.seconds ? writing.tokens / writing.seconds : null,
    sampling: profile.sampling,
  };
}

async function tryInLab(job: Job, lab: RunningLab, plan: TrialPlan): Promise<Trial> {
  const { exitCode, stdout, stderr } = await lab.boxes.ollama.run(["node", "/opt/airlab/trial.mjs"], {
    input: JSON.stringify(plan),
    onOutput: (chunk, stream) => stream === "stderr" && job.progress({ type: "step", text: `${chunk}`.trim() }),
  });
  if (exitCode === 0) return JSON.parse(stdout);
  throw new AirlabError(`The trial of ${plan.model} was cut short:\n${lastLines(stderr)}`, "Run `airlab doctor`.");
}
