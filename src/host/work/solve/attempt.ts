import type { CheckResult } from "../../../shared/check/result.ts";
import { AirlabError } from "../../../shared/error.ts";
import { faultOf } from "../../../shared/solve/fault.ts";
import { withoutFiles, withoutQuotes } from "../../../shared/solve/hidden.ts";
import { isPass, runRounds } from "../../../shared/solve/rounds.ts";
import type { Edits } from "../../../shared/solve/worker.ts";
import { type TaskSnapshot, withEdits } from "../../../shared/task/snapshot.ts";
import type { Job } from "../../job.ts";
import type { LaunchedLab } from "../../lab/launch.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { checkInBox } from "../check/ask-judge.ts";
import { check } from "../check/check.ts";
import { AttemptClock } from "./attempt-clock.ts";
import { reportBlocked } from "./blocked.ts";
import { chooseMode } from "./choose-mode.ts";
import type { Contest, SolveAttempt, Stop } from "./contest.ts";
import type { SolveOptions } from "./options.ts";
import { remoteWorker } from "./remote-worker.ts";

/** Between the seeds of two attempts, of which each round takes one. */
const SEED_STRIDE = 1009;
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
    const { endpoint, models } = this.options;
    const wanted = { purpose: "solve" as const, models: job.home.models, endpoint, sharedOllama: models?.() };
    // The attempt ends before its lab is removed, so that its rivals stop at once.
    const work = (lab: LaunchedLab) => this.#work(lab).then(this.#end, this.#fail);
    await withThrowawayLab(job, this.site, wanted, work).catch(this.#fail);
    this.#clock.dispose();
  }

  get #isOutside(): boolean {
    return Boolean(this.options.endpoint ?? this.site.lab.config.server);
  }

  get #seed(): number | undefined {
    const { seed } = this.options;
    return seed && seed + SEED_STRIDE * (this.attempt.number - 1);
  }

  async #work({ boxes: { workbench, sentinel } }: LaunchedLab): Promise<Stop> {
    const { job, site, contest, options, attempt } = this;
    const { snapshot, instructions, hidden = [] } = contest;
    const told = {
      ...snapshot,
      files: new Map([...snapshot.files, ...(instructions ? [["AGENTS.md", instructions] as const] : [])]),
    };
    // The judge leaves its files where it ran, so hidden ones stay out of a container that an agent will enter.
    let isApart = hidden.length > 0 && (options.review || ["auto", "tools"].includes(options.mode));
    const judge = async (edits: Edits, signal = this.#clock.cancelled) => {
      const edited = withEdits(snapshot, edits);
      const apart = () => check({ ...job, signal, progress: () => {} }, site, edited);
      return withoutQuotes(await (isApart ? apart() : checkInBox(workbench, edited, { signal })), hidden);
    };
    const baseline = await contest.baseline(() => judge(new Map()));
    if (baseline.verdict === "pass") return "pass";
    if (isHopeless(snapshot, baseline)) return "unsupported";

    const { model, reviewerModel, silenceMs, review } = options;
    const opening = { model, reviewerModel, silenceMs, seed: this.#seed, isOutside: this.#isOutside };
    const worker = await remoteWorker(workbench, withoutFiles(told, hidden), opening, (text) => this.#say(`  ${text}`));
    attempt.model = worker.model;
    const store = this.#isOutside ? undefined : job.home;
    const { mode, why, context, temperature } = await chooseMode(
      worker.model,
      options.mode,
      site.lab.config.context,
      store,
    );
    this.#say(`${worker.model} works ${mode === "tools" ? "with" : "without"} tools: ${why}`);
    if (mode === "tools" || review) await worker.startAgent();
    else isApart = false;

    const signal = this.#clock.start(options.timeoutMs);
    try {
      return await runRounds({
        ...{ snapshot: told, hidden, baseline, worker, signal, mode, context, temperature, review },
        mayFallBack: options.mode === "auto",
        seed: this.#seed,
        rounds: attempt.rounds,
        maxRounds: options.maxRounds,
        say: this.#say,
        save: contest.save,
        judge: (edits) => judge(edits, signal),
        confirm: async (edits) =>
          withoutQuotes(await confirm({ ...job, signal: this.#clock.cancelled }, site, snapshot, edits), hidden),
      });
    } finally {
      attempt.blocked = await reportBlocked(job, sentinel);
    }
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

/** No simulator can run the task, or its testbench checks nothing, and the reason is not in a file that the agent may change. */
function isHopeless({ task }: TaskSnapshot, { verdict, diagnostics }: CheckResult): boolean {
  if (diagnostics.some(({ code }) => code === "no-checks"))
    return !task.testbench.some((file) => task.edit.includes(file));
  return verdict === "unsupported" && !diagnostics.some(({ file = "" }) => task.edit.includes(file));
}
