import type { CheckResult } from "../../../shared/check/result.ts";
import { AirlabError } from "../../../shared/error.ts";
import { faultOf } from "../../../shared/solve/fault.ts";
import { isPass, type Round, runRounds } from "../../../shared/solve/rounds.ts";
import type { Edits, Fault } from "../../../shared/solve/worker.ts";
import { type TaskSnapshot, withEdits } from "../../../shared/task/snapshot.ts";
import type { Job } from "../../job.ts";
import type { Box } from "../../lab/engine/box.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { readTraffic } from "../../lab/traffic/client.ts";
import { describeAttempt } from "../../lab/traffic/describe-attempt.ts";
import { analyzeTraffic } from "../../lab/traffic/watched.ts";
import { checkInBox } from "../check/ask-judge.ts";
import { check } from "../check/check.ts";
import type { SolveOptions } from "./options.ts";
import { remoteWorker } from "./remote-worker.ts";

/** Why work ended. `unsupported`: no edit could help. `beaten`: another attempt passed first. */
export type Stop = "pass" | "rounds" | "time" | "stall" | "unsupported" | "beaten" | "interrupted" | "error";

export interface SolveAttempt {
  number: number;
  model?: string;
  rounds: Round[];
  /** Absent while it runs. */
  stopped?: Stop;
  error?: Fault;
  /** What tried to reach a network from its lab. Absent if the sentinel could not be asked. */
  blocked?: string[];
}

/** What the attempts at one task share. */
export interface Contest {
  snapshot: TaskSnapshot;
  /** The task's AGENTS.md, if it has one. */
  instructions?: Buffer;
  /** The verdict on the user's files. The first attempt gets it, before its agent starts, and so warms its cache. */
  baseline(judge: () => Promise<CheckResult>): Promise<CheckResult>;
  /** Aborts when the result no longer matters. */
  over: AbortSignal;
  /** Called as soon as an attempt has ended, before its lab is removed. */
  ended(attempt: SolveAttempt): void;
  save(): Promise<void>;
}

/** How long a stopped agent has to hand over its files. */
const HANDOVER_MS = 60_000;
const MAX_BLOCKED = 50;

/** The verdict from new containers with an empty HOME, on the original files and `edits`. */
export function confirm(job: Job, site: Site, snapshot: TaskSnapshot, edits: Edits): Promise<CheckResult> {
  return check({ ...job, progress: () => {} }, site, withEdits(snapshot, edits), { fresh: true });
}

/** Runs one attempt in a lab of its own, and fills in `attempt`. It does not throw. */
export async function runAttempt(
  job: Job,
  site: Site,
  contest: Contest,
  options: SolveOptions,
  attempt: SolveAttempt,
): Promise<void> {
  const { snapshot, instructions } = contest;
  const say = (text: string) =>
    job.progress({ type: "step", text: options.bestOf > 1 ? `[${attempt.number}] ${text}` : text });
  const cancelled = AbortSignal.any([job.signal, contest.over]);
  let outOfTime: AbortSignal | undefined;

  // The lab outlives a stop, so that the work of the round in progress can be saved.
  const abandon = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const abandonSoon = () => {
    timer ??= setTimeout(() => abandon.abort(), outOfTime && !contest.over.aborted ? HANDOVER_MS : 0);
  };
  cancelled.addEventListener("abort", abandonSoon);

  const end = (stopped: Stop, error?: unknown) => {
    if (attempt.stopped) return;
    attempt.stopped = attempt.rounds.some(isPass) && !job.signal.aborted ? "pass" : stopped;
    if (attempt.stopped === "error") attempt.error = faultOf(error);
    if (attempt.stopped !== "pass") say(`stopped: ${attempt.error?.message ?? attempt.stopped}`);
    contest.ended(attempt);
  };
  const fail = (error: unknown) => {
    if (cancelled.aborted) return end(job.signal.aborted ? "interrupted" : "beaten");
    if (!outOfTime?.aborted) return end("error", error);
    if (attempt.rounds.some(({ turn }) => turn.steps > 0 || turn.tools.length > 0)) return end("time");
    end("error", new AirlabError("The model gave no answer in time.", "Check the model server, or raise --timeout."));
  };

  const lab = { models: job.home.models, endpoint: options.endpoint };
  await withThrowawayLab(
    { ...job, signal: abandon.signal },
    site,
    lab,
    async ({ boxes: { workbench, sentinel }, relay }) => {
      const baseline = await contest.baseline(() => checkInBox(workbench, snapshot));
      if (baseline.verdict === "pass") return end("pass");
      if (isHopeless(snapshot, baseline)) return end("unsupported");

      const files = new Map([...snapshot.files, ...(instructions ? [["AGENTS.md", instructions] as const] : [])]);
      const { model, reviewerModel, silenceMs } = options;
      const opening = { model, reviewerModel, silenceMs, isOutside: relay !== undefined };
      const worker = await remoteWorker(workbench, { ...snapshot, files }, opening, (text) => say(`  ${text}`));
      attempt.model = worker.model;
      outOfTime = AbortSignal.timeout(options.timeoutMs);
      outOfTime.addEventListener("abort", abandonSoon);
      const signal = AbortSignal.any([cancelled, outOfTime]);
      await runRounds({
        ...{ snapshot, baseline, worker, signal, say, save: contest.save, rounds: attempt.rounds },
        ...{ maxRounds: options.maxRounds, review: options.review },
        judge: (edits) => checkInBox(workbench, withEdits(snapshot, edits), { signal }),
        confirm: (edits) => confirm({ ...job, signal: cancelled }, site, snapshot, edits),
      })
        .finally(async () => {
          attempt.blocked = await blockedIn(sentinel).catch(() => undefined);
          for (const text of attempt.blocked ?? []) job.progress({ type: "notice", text: `Blocked: ${text}` });
        })
        .then(end, fail);
    },
  ).catch(fail);
  cancelled.removeEventListener("abort", abandonSoon);
  outOfTime?.removeEventListener("abort", abandonSoon);
  clearTimeout(timer);
}

/** The lab's log goes with the lab, so `airlab status` could not show these later. */
async function blockedIn(sentinel: Box): Promise<string[]> {
  const { attempts } = analyzeTraffic({ snapshot: await readTraffic(sentinel), canaries: [] });
  return attempts.slice(0, MAX_BLOCKED).map(describeAttempt);
}

/** No simulator can run the task, and the reason is not in a file that the agent may change. */
function isHopeless({ task }: TaskSnapshot, { verdict, diagnostics }: CheckResult): boolean {
  return verdict === "unsupported" && !diagnostics.some(({ file = "" }) => task.edit.includes(file));
}
