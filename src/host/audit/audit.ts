import { join } from "node:path";
import { AirlabError, badInput, Exit } from "../../shared/error.ts";
import { loadRules, type Rule, ruleFor } from "../../shared/policy/rules.ts";
import { suggest } from "../../shared/text/suggest.ts";
import { asset } from "../assets.ts";
import type { Step } from "../evidence.ts";
import type { Job } from "../job.ts";
import { describeEngine } from "../lab/engine/engine.ts";
import type { LaunchedLab } from "../lab/launch.ts";
import { BrokenSeal } from "../lab/seal/seal.ts";
import type { Site } from "../lab/site.ts";
import { withThrowawayLab } from "../lab/throwaway.ts";
import { assignSteps } from "../lab/traffic/client.ts";
import { analyzeTraffic } from "../lab/traffic/watched.ts";
import { packagesOf } from "../provision/lock/lock-file.ts";
import type { SetName } from "../provision/lock/requests.ts";
import { writeProbeModel } from "../provision/models/tiny-gguf.ts";
import { withScratch } from "../system/scratch.ts";
import { type ExecWorkload, runLine } from "./exec-workload.ts";
import { runWorkload, type WorkloadResult } from "./full-workload.ts";
import { readHost } from "./host.ts";
import { failedStep, type Observation, observe } from "./observe.ts";
import { describeOutside, withStandIn } from "./relay.ts";
import type { AuditReport } from "./report/schema.ts";
import { auditWorkspace, requireUpLabSealed } from "./surroundings.ts";
import { chooseSmokes, runSmokes, suppliedVersions } from "./tools.ts";
import { verdictOf } from "./verdict.ts";

export interface AuditOptions {
  /** A shell line to run in place of the full workload, in the workbench or in `image`. */
  exec?: Pick<ExecWorkload, "line" | "onOutput"> & { image?: string; timeoutMs?: number };
  /** The line sees this folder. The full workload gets a copy of its OpenCode settings. */
  workspace?: string;
  /** Rule ids, or "all". */
  without?: string[];
  /** Step ids. A part of the workload can show a leak, but never gives `air-gapped`. */
  only?: string[];
  soakMs?: number;
}

const EXEC_TIMEOUT_MS = 600_000;

/** Audits a lab of its own, started from the same compose.yaml and images as the user's. */
export async function audit(job: Job, site: Site, options: AuditOptions = {}): Promise<AuditReport> {
  const started = Date.now();
  const rules = await loadRules(asset("policy"));
  const without = droppedRules(options.without ?? [], rules);
  const { exec } = options;
  const { smokes, left, rest } = chooseSmokes(site.lab.config, options.only);
  const notes: string[] = [];
  let work: WorkloadResult | undefined;
  let digests: Record<string, string> = {};

  async function workload(lab: LaunchedLab): Promise<Step[]> {
    const soakMs = options.soakMs ?? 0;
    if (exec) return runLine(job, lab.boxes, { ...exec, soakMs, timeoutMs: exec.timeoutMs ?? EXEC_TIMEOUT_MS });
    const onStep = (step: Step) =>
      job.progress({ type: "step", text: `${step.ok ? "Done" : "Failed"}: ${step.title}` });
    const smoked = await runSmokes(job, lab.boxes, smokes, onStep);
    work = await runWorkload(lab.boxes, { context: site.lab.config.context, soakMs, only: rest, onStep });
    work.notExercised.unshift(...left);
    const partial = new AirlabError("Only some steps were asked for.", "Run the audit without --only.");
    return [
      ...smoked,
      ...work.steps,
      ...(options.only ? [failedStep("whole", "The whole workload ran", partial, Date.now())] : []),
    ];
  }

  job.progress({ type: "step", text: "Auditing a fresh lab" });
  const seen = await withScratch(job.home, async (scratch): Promise<Observation> => {
    await requireUpLabSealed(job, site, notes);
    const models = join(scratch, "models");
    await writeProbeModel(models, site.lab.config.context);
    const workspace = await auditWorkspace(options, scratch);
    return withStandIn(site.lab.config, (relay, exerciseRelay) =>
      withThrowawayLab(job, site, { workspace, models, without, image: exec?.image, ...relay }, (lab) => {
        digests = lab.digests;
        notes.push(...notesOn(site, lab));
        return observe(job, lab, exec?.image !== undefined, async () => [
          ...(await workload(lab)),
          ...(await exerciseRelay(lab.boxes)),
        ]);
      }),
    );
  }).catch((error): Observation => {
    job.signal.throwIfAborted();
    const nothing = { canaries: [], snapshot: undefined };
    if (error instanceof BrokenSeal) return { ...nothing, sealed: error.checks, steps: [] };
    if (!(error instanceof AirlabError) || error.exitCode === Exit.badInput) throw error;
    return { ...nothing, sealed: [], steps: [failedStep("start", "The lab started", error, started)] };
  });

  const traffic = analyzeTraffic(seen);
  const likeliestFirst = rules.toSorted((a, b) => Number(without.includes(b.id)) - Number(without.includes(a.id)));
  const attempts = assignSteps(traffic.attempts, seen.steps).map((attempt) => ({
    ...attempt,
    rule: ruleFor(attempt, likeliestFirst),
  }));
  const hasRun = seen.canaries.length > 0;
  const evidence = { attempts, sealed: seen.sealed, watched: hasRun ? traffic.watched : [], exercised: seen.steps };
  const images = Object.entries(site.build.images).map(([name, { digest, bytes }]) => [name, { digest, bytes }]);
  if (exec?.image && hasRun)
    notes.push(`The command ran in ${exec.image} (${digests.workbench}), not in the workbench's image.`);
  return {
    format: 1,
    verdict: verdictOf(evidence),
    ...evidence,
    context: { tokens: work?.contextTokens ?? null },
    started,
    ended: Date.now(),
    workload: { kind: exec ? "exec" : "full", line: exec?.line, image: exec?.image, without },
    notExercised: work?.notExercised ?? [hasRun && exec ? "Everything but this command." : "Everything."],
    notes,
    outside: await describeOutside(job.home, site.lab),
    rules: rules.map(({ id, stops }) => ({ id, stops })),
    versions: { ...lockedVersions(site), ...work?.versions, ...suppliedVersions(site.lock.supplies) },
    images: Object.fromEntries(images),
    config: site.lock.config,
    engine: describeEngine(site.engine),
    host: await readHost(),
  };
}

function droppedRules(typed: string[], rules: Rule[]): string[] {
  const ids = rules.map(({ id }) => id);
  const wanted = typed.flatMap((list) => list.toLowerCase().split(",")).map((id) => id.trim());
  const unknown = wanted.find((id) => id !== "all" && !ids.includes(id));
  if (unknown !== undefined) throw badInput(`There is no rule named "${unknown}".`, suggest(unknown, [...ids, "all"]));
  return ids.filter((id) => wanted.includes(id) || wanted.includes("all"));
}

function notesOn({ engine }: Site, lab: LaunchedLab): string[] {
  const isRoot = lab.facts.find(({ service }) => service === "workbench")?.kernel?.uid === 0;
  if (!isRoot || engine.isRootless) return [];
  return [
    "The workbench ran as uid 0, with no capabilities, because root owns its workspace. Work as an ordinary user to avoid that.",
  ];
}

function lockedVersions({ lock }: Site): Record<string, string> {
  const version = (set: SetName, name: RegExp) =>
    packagesOf(lock, set).find((pkg) => name.test(pkg.name))?.version ?? "unknown";
  return {
    verilator: version("conda/sim", /^verilator$/),
    icarus: version("conda/sim", /^iverilog$/),
    ollama: version("conda/ollama", /^ollama$/),
    opencode: version("npm/opencode", /^opencode-/),
  };
}
