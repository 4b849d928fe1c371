import type { CheckResult } from "../../../shared/check/result.ts";
import { AirlabError } from "../../../shared/error.ts";
import { faultOf } from "../../../shared/solve/fault.ts";
import { isPass, runRounds } from "../../../shared/solve/rounds.ts";
import type { Edits } from "../../../shared/solve/worker.ts";
import { type TaskSnapshot, withEdits } from "../../../shared/task/snapshot.ts";
import type { Job } from "../../job.ts";
import type { Box } from "../../lab/engine/box.ts";
import type { LaunchedLab } from "../../lab/launch.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { readTraffic } from "../../lab/traffic/client.ts";
import { describeAttempt } from "../../lab/traffic/describe-attempt.ts";
import { analyzeTraffic } from "../../lab/traffic/watched.ts";
import { checkInBox } from "../check/ask-judge.ts";
import { check } from "../check/check.ts";
import { AttemptClock } from "./attempt-clock.ts";
import type { Contest, SolveAttempt, Stop } from "./contest.ts";
import type { SolveOptions } from "./options.ts";
import { remoteWorker } from "./remote-worker.ts";

const MAX_BLOCKED = 50;
const SILENT_REMEDY = "Check the model server, or raise --timeout.";

/** The verdict from new containers with an empty HOME, on the original files and `edits`. */
export function confirm(job: Job, site: Site, snapshot: TaskSnapshot, edits: Edits): Promise<CheckResult> {
  return check({ ...job, progress: () => {} }, site, withEdits(snapshot, edits), { fresh: true });
}

/** Runs one attempt in a lab of its own, and fills in `attempt`. It does not throw. */
export function runAttempt(
  job: Job,
  site: Site,
  contest: Contest,
  options: SolveOptions,
  attempt: SolveAttempt,
): Promise<void> {
  return new AttemptRun(job, site, contest, options, attempt).run();
}

class AttemptRun {
  readonly #clock: AttemptClock;

  constructor(
    private readonly job: Job,
    private readonly site: Site,
    private readonly contest: Contest,
    private readonly options: SolveOptions,
    private readonly attempt: SolveAttempt,
  ) {
    this.#clock = new AttemptClock(job.signal, contest.over);
  }

  async run(): Promise<void> {
    const job = { ...this.job, signal: this.#clock.abandoned };
    const wanted = { purpose: "solve" as const, models: job.home.models, endpoint: this.options.endpoint };
    // The attempt ends before its lab is removed, so that its rivals stop at once.
    const work = (lab: LaunchedLab) => this.#work(lab).then(this.#end, this.#fail);
    await withThrowawayLab(job, this.site, wanted, work).catch(this.#fail);
    this.#clock.dispose();
  }

  async #work(lab: LaunchedLab): Promise<Stop> {
    const { contest, options, attempt } = this;
    const { snapshot } = contest;
    const { workbench, sentinel } = lab.boxes;
    const baseline = await contest.baseline(() => checkInBox(workbench, snapshot));
    if (baseline.verdict === "pass") return "pass";
    if (isHopeless(snapshot, baseline)) return "unsupported";

    const worker = await this.#startWorker(lab);
    attempt.model = worker.model;
    const signal = this.#clock.start(options.timeoutMs);
    try {
      return await runRounds({
        snapshot,
        baseline,
        worker,
        signal,
        rounds: attempt.rounds,
        maxRounds: options.maxRounds,
        review: options.review,
        say: this.#say,
        save: contest.save,
        judge: (edits) => checkInBox(workbench, withEdits(snapshot, edits), { signal }),
        confirm: (edits) => confirm({ ...this.job, signal: this.#clock.cancelled }, this.site, snapshot, edits),
      });
    } finally {
      attempt.blocked = await blockedIn(sentinel).catch(() => undefined);
      for (const text of attempt.blocked ?? []) this.job.progress({ type: "notice", text: `Blocked: ${text}` });
    }
  }

  #startWorker({ boxes, terms: { relay } }: LaunchedLab): ReturnType<typeof remoteWorker> {
    const { snapshot, instructions } = this.contest;
    const files = new Map(snapshot.files);
    if (instructions) files.set("AGENTS.md", instructions);
    const { model, reviewerModel, silenceMs } = this.options;
    const opening = { model, reviewerModel, silenceMs, isOutside: relay !== undefined };
    return remoteWorker(boxes.workbench, { ...snapshot, files }, opening, (text) => this.#say(`  ${text}`));
  }

  /** The first reason counts. A pass that was confirmed stands, whatever went wrong after it, but for Ctrl-C. */
  readonly #end = (stopped: Stop, error?: unknown): void => {
    const { attempt } = this;
    if (attempt.stopped) return;
    attempt.stopped = attempt.rounds.some(isPass) && !this.job.signal.aborted ? "pass" : stopped;
    if (attempt.stopped === "error") attempt.error = faultOf(error);
    if (attempt.stopped !== "pass") this.#say(`stopped: ${attempt.error?.message ?? attempt.stopped}`);
    this.contest.ended(attempt);
  };

  /** After a cutoff, the error is only its echo. */
  readonly #fail = (error: unknown): void => {
    const { cutoff } = this.#clock;
    const hasAnswered = this.attempt.rounds.some(({ turn }) => turn.steps > 0 || turn.tools.length > 0);
    if (cutoff === undefined) this.#end("error", error);
    else if (cutoff !== "time" || hasAnswered) this.#end(cutoff);
    else this.#end("error", new AirlabError("The model gave no answer in time.", SILENT_REMEDY));
  };

  readonly #say = (text: string): void => {
    this.job.progress({ type: "step", text: this.options.bestOf > 1 ? `[${this.attempt.number}] ${text}` : text });
  };
}

/** With their command lines, which the journal leaves out. */
async function blockedIn(sentinel: Box): Promise<string[]> {
  const { attempts } = analyzeTraffic({ snapshot: await readTraffic(sentinel), canaries: [] });
  return attempts.slice(0, MAX_BLOCKED).map(describeAttempt);
}

/** No simulator can run the task, or its testbench checks nothing, and the reason is not in a file that the agent may change. */
function isHopeless({ task }: TaskSnapshot, { verdict, diagnostics }: CheckResult): boolean {
  if (diagnostics.some(({ code }) => code === "no-checks"))
    return !task.testbench.some((file) => task.edit.includes(file));
  return verdict === "unsupported" && !diagnostics.some(({ file = "" }) => task.edit.includes(file));
}
