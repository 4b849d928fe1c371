import { faultOf } from "../../../shared/solve/fault.ts";
import { rootOf } from "../../../shared/solve/layout.ts";
import { isPass, type Round } from "../../../shared/solve/rounds.ts";
import type { Edits } from "../../../shared/solve/worker.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { confirm, runAttempt } from "./attempt.ts";
import { type AttemptBrief, defaultParallel, type Field, runContest } from "./contest.ts";
import type { SolveOptions } from "./options.ts";
import { bestRound, leadingAttempt, type SolveOutcome, tokensOf } from "./outcome.ts";
import { RunRecord } from "./record.ts";
import { withModelsFor } from "./shared-models.ts";
import { openTask, writeEdits } from "./user-files.ts";

/** Works on each task in turn, with records under `out`. One that goes wrong does not stop the rest. */
export async function solveAll(
  job: Job,
  site: Site,
  paths: string[],
  settings: SolveOptions,
  out: string,
): Promise<SolveOutcome[]> {
  const outcomes = paths.map(blankOutcome);
  await withModelsFor(job, site, paths, settings, async (options) => {
    for (const [index, outcome] of outcomes.entries()) {
      if (job.signal.aborted) return;
      const { task } = outcome;
      if (paths.length > 1) job.progress({ type: "step", text: `Task ${index + 1} of ${paths.length}: ${task}` });
      try {
        const read = await openTask(job, task, async () => site);
        await solve(job, site, read, options, { out, outcome, apply: (edits) => writeEdits(task, read, edits) });
      } catch (error) {
        Object.assign(outcome, { stopped: "error", error: faultOf(error) });
      }
    }
  }).catch((error) => {
    const untried = job.signal.aborted ? [] : outcomes.filter(({ stopped }) => stopped === "interrupted");
    for (const outcome of untried) Object.assign(outcome, { stopped: "error", error: faultOf(error) });
  });
  return outcomes;
}

/** Works on a task that is only in memory, and writes no file but its record. */
export async function solveCopy(
  job: Job,
  site: Site,
  assignment: AttemptBrief,
  options: SolveOptions,
  out: string,
): Promise<{ outcome: SolveOutcome; field: Field }> {
  const outcome = blankOutcome(assignment.snapshot.task.folder);
  return { outcome, field: await solve(job, site, assignment, options, { out, outcome }) };
}

function blankOutcome(task: string): SolveOutcome {
  const counts = { rounds: 0, attempts: 0, repairs: 0, tokens: { input: 0, output: 0 }, seconds: 0 };
  return { task, verdict: null, stopped: "interrupted", changed: [], unjudged: [], diagnostics: [], ...counts };
}

interface Destination {
  out: string;
  /** Is filled in. */
  outcome: SolveOutcome;
  /** Gets the files of a pass. */
  apply?(edits: Edits): Promise<void>;
}

async function solve(
  job: Job,
  site: Site,
  { snapshot, instructions, hidden }: AttemptBrief,
  options: SolveOptions,
  { out, outcome, apply }: Destination,
): Promise<Field> {
  const started = Date.now();
  const record = await RunRecord.open(out, snapshot.task.folder, options);
  const field: Field = { attempts: [] };
  const parallel = options.parallel ?? defaultParallel(Boolean(options.endpoint ?? site.lab.config.server));

  job.progress({ type: "step", text: "Checking the task as it is" });
  await runContest(field, { bestOf: options.bestOf, parallel, signal: job.signal }, (attempt, shared) =>
    runAttempt(
      job,
      site,
      { ...shared, snapshot, instructions, hidden, save: () => record.save(field) },
      options,
      attempt,
    ),
  );
  let error: SolveOutcome["error"];
  try {
    if (!field.winner) await judgeAfresh(job, site, snapshot, field);
    const passed = field.winner?.rounds.findLast(isPass);
    job.signal.throwIfAborted();
    if (passed && apply) {
      await apply(passed.edits);
      outcome.changed = [...passed.edits.keys()];
    }
    const stopped = field.winner ? "pass" : (leadingAttempt(field)?.stopped ?? "error");
    outcome.stopped = stopped === "beaten" ? "error" : stopped;
    if (outcome.stopped === "error") error = leadingAttempt(field)?.error ?? field.attempts.find((a) => a.error)?.error;
  } catch (thrown) {
    outcome.stopped = job.signal.aborted ? "interrupted" : "error";
    if (!job.signal.aborted) error = faultOf(thrown);
  }

  const best = bestRound(field);
  const played = field.attempts.flatMap(({ rounds }) => rounds);
  const result = best?.result ?? field.baseline;
  Object.assign(outcome, {
    verdict: result?.verdict ?? null,
    diagnostics: result?.diagnostics ?? [],
    rounds: leadingAttempt(field)?.rounds.length ?? 0,
    patch: best && { file: record.bestPatch, folder: rootOf(snapshot) },
    unjudged: field.winner ? [] : record.unjudged(field).map(([file]) => file),
    objection: best?.objection,
    error,
    attempts: field.attempts.length,
    tokens: tokensOf(played),
    mode: (best ?? played.at(-1))?.mode,
    repairs: played.reduce((sum, { turn }) => sum + turn.repairs.length, 0),
    seconds: (Date.now() - started) / 1000,
    record: record.file,
  } satisfies Partial<SolveOutcome>);
  await record.save(field, outcome);
  return field;
}

/** Gives a verdict from a fresh container to the changes that were cut off, and then to the best ones. */
async function judgeAfresh(job: Job, site: Site, snapshot: TaskSnapshot, field: Field): Promise<void> {
  const judge = async (round: Round | undefined) => {
    if (!round?.patch || round.isConfirmed || field.winner) return;
    job.signal.throwIfAborted();
    job.progress({ type: "step", text: `Checking the files of round ${round.number} in a fresh container` });
    const result = await confirm(job, site, snapshot, round.edits);
    for (const attempt of field.attempts) {
      for (const same of attempt.rounds.filter(({ patch }) => patch === round.patch)) {
        Object.assign(same, { result, isConfirmed: true });
        if (isPass(same)) field.winner ??= attempt;
      }
    }
  };
  for (const { rounds } of field.attempts) if (!rounds.at(-1)?.result) await judge(rounds.at(-1));
  while (!field.winner && bestRound(field)?.isConfirmed === false) await judge(bestRound(field));
}
