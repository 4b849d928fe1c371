import { join } from "node:path";
import { Exit } from "../../../../shared/error.ts";
import type { Fault, Turn } from "../../../../shared/solve/worker.ts";
import { type NodeRecord, nodesOf } from "../../../lab/lab-record.ts";
import type { EvalJournal, EvalSample } from "../journal.ts";
import type { Entrant } from "../models.ts";
import type { Draw, EvalPlan } from "../plan.ts";
import { passAtK, type Share, shareOver, sum } from "../statistics.ts";
import type { LeftOut, Suite } from "../suites/suite.ts";

export interface TaskScore {
  task: string;
  /** It has all its runs, and so counts. */
  complete: boolean;
  samples: EvalSample[];
  baseline: EvalSample[];
  error?: Fault;
}

/** A share is null while no task is complete. */
export interface ModelScore extends Entrant {
  /** Those that are complete. */
  tasks: number;
  /** Each task adds the share of its samples that were solved. */
  solved: number;
  passAt1: Share | null;
  afterLoop: Share | null;
  /** The chance of a pass in `k` samples, in the first round and after the loop. */
  passAtK: { k: number; firstRound: Share | null; afterLoop: Share | null }[];
  baseline?: Share | null;
  /** Means over the samples, without the baseline. */
  perSample: { rounds: number; tokens: Turn["tokens"]; seconds: number } | null;
  results: TaskScore[];
}

/** What `eval --json` prints. */
export interface EvalReport {
  format: 1;
  suite: Pick<Suite, "kind" | "path"> & { tasks: string[]; leftOut: LeftOut[] };
  options: { samples: number; baseline: boolean; mode: string; seed: number; maxRounds: number; timeoutMs: number };
  /** Runs. The evaluation is complete when the two are equal. */
  planned: number;
  done: number;
  models: ModelScore[];
  /** The first of this run's errors. */
  error?: Fault;
  /** Those of Slurm that made runs. */
  nodes?: NodeRecord[];
  files: { json: string; html: string };
}

const USUAL_K = [1, 2, 5, 10, 20, 50, 100];
const NO_TASKS: Fault = {
  message: "Every task was left out, so there is nothing to score.",
  remedy: "Give tasks that fail as they are, and that an edit can make pass.",
  exitCode: Exit.badInput,
};

/** The scores, from what the journal holds under this plan's keys. */
export function reportOf(plan: EvalPlan, journal: EvalJournal, errors: Map<string, Fault>, out: string): EvalReport {
  const { suite, options, candidates } = plan;
  const leftOut = [...suite.leftOut];
  const tasks = plan.tasks.filter(({ key, problem: { name } }) => {
    const reason = journal.get(key).screening?.reason;
    if (reason) leftOut.push({ name, reason });
    return !reason;
  });
  const counted = new Set(tasks);
  const draws = plan.draws.filter(({ task }) => counted.has(task));
  const samplesOf = (some: Draw[]) => some.flatMap(({ key }) => journal.get(key).sample ?? []);
  const scoreOf = (task: string, own: Draw[]): TaskScore => ({
    task,
    complete: samplesOf(own).length === own.length,
    samples: samplesOf(own.filter(({ isBaseline }) => !isBaseline)),
    baseline: samplesOf(own.filter(({ isBaseline }) => isBaseline)),
    error: own.map(({ key }) => errors.get(key)).find(Boolean),
  });
  const models = candidates.map((candidate) => {
    const byTask = new Map(tasks.map((task) => [task, [] as Draw[]]));
    for (const draw of draws) if (draw.candidate === candidate) byTask.get(draw.task)?.push(draw);
    const results = [...byTask].map(([{ problem }, own]) => scoreOf(problem.name, own));
    return { ...candidate, ...totalsOf(results, options), results };
  });
  const { mode, seed, maxRounds, timeoutMs } = options.solve;
  return {
    format: 1,
    suite: { kind: suite.kind, path: suite.path, tasks: tasks.map(({ problem }) => problem.name), leftOut },
    options: { samples: options.samples, baseline: options.baseline, mode, seed, maxRounds, timeoutMs },
    planned: draws.length,
    done: samplesOf(draws).length,
    models,
    error: tasks.length === 0 ? NO_TASKS : draws.map(({ key }) => errors.get(key)).find(Boolean),
    ...(journal.labs.length > 0 && { nodes: nodesOf(journal.labs) }),
    files: { json: join(out, "eval.json"), html: join(out, "eval.html") },
  };
}

export const countOf = (samples: EvalSample[], kind: "passedFirst" | "solved"): number =>
  samples.filter((sample) => sample[kind]).length;

function totalsOf(results: TaskScore[], { samples, baseline }: EvalPlan["options"]) {
  const complete = results.filter((result) => result.complete);
  const share = (kind: "passedFirst" | "solved", k: number, from: "samples" | "baseline" = "samples") =>
    shareOver(complete.map((result) => passAtK(samples, countOf(result[from], kind), k)));
  const all = complete.flatMap((result) => result.samples);
  const mean = (of: (sample: EvalSample) => number) => sum(all.map(of)) / all.length;
  const tokens = { input: mean(({ tokens }) => tokens.input), output: mean(({ tokens }) => tokens.output) };
  return {
    tasks: complete.length,
    solved: countOf(all, "solved") / samples,
    passAt1: share("passedFirst", 1),
    afterLoop: share("solved", 1),
    passAtK: [...USUAL_K.filter((k) => k < samples), samples].map((k) => ({
      k,
      firstRound: share("passedFirst", k),
      afterLoop: share("solved", k),
    })),
    baseline: baseline ? share("solved", 1, "baseline") : undefined,
    perSample: all.length > 0 ? { rounds: mean((s) => s.rounds), tokens, seconds: mean((s) => s.seconds) } : null,
  };
}

/** 0 when every run has a result, whatever the scores. */
export function exitCodeOf({ error, done, planned }: EvalReport): number {
  return error?.exitCode ?? (done === planned ? Exit.yes : Exit.couldNotRun);
}
