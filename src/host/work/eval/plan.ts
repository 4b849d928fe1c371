import { hashOf } from "../../../shared/system/hash.ts";
import type { SolveOptions } from "../solve/options.ts";
import type { Entrant } from "./models.ts";
import type { EvalOptions } from "./options.ts";
import type { Suite, SuiteTask } from "./suites/suite.ts";

/** One run of one model on one task. */
export interface Draw {
  /** Changes with all that its result depends on. */
  key: string;
  candidate: Entrant;
  task: PlannedTask;
  /** From 1. */
  sample: number;
  isBaseline: boolean;
  options: SolveOptions & { seed: number };
}

export interface PlannedTask {
  key: string;
  problem: SuiteTask;
}

export interface EvalPlan {
  suite: Suite;
  options: EvalOptions;
  candidates: Entrant[];
  tasks: PlannedTask[];
  /** In the order of the work: by model, then task, then sample. */
  draws: Draw[];
}

/** `lab` stands for the images, the lab's settings and airlab itself. */
export function planEval(suite: Suite, candidates: Entrant[], options: EvalOptions, lab: string): EvalPlan {
  const tasks = suite.problems.map((problem) => ({ key: keyOf([lab, contentOf(problem)]), problem }));
  const draw = (candidate: Entrant, task: PlannedTask, sample: number, isBaseline: boolean): Draw => {
    const seed = options.solve.seed + sample - 1;
    const own = { ...options.solve, model: candidate.model, seed };
    if (isBaseline) Object.assign(own, { mode: "plain", maxRounds: 1 });
    // A server's silence is an error and never a result, so a longer wait changes none.
    const { silenceMs: _, ...settings } = own;
    return { key: keyOf([task.key, candidate, settings]), candidate, task, sample, isBaseline, options: own };
  };
  const samples = Array.from({ length: options.samples }, (_, at) => at + 1);
  const kinds = options.baseline ? [false, true] : [false];
  const draws = candidates.flatMap((candidate) =>
    tasks.flatMap((task) => samples.flatMap((sample) => kinds.map((kind) => draw(candidate, task, sample, kind)))),
  );
  return { suite, options, candidates, tasks, draws };
}

/** Without the folder, so that a suite can be moved. */
function contentOf({ snapshot, ...rest }: SuiteTask): unknown {
  return [
    rest,
    { ...snapshot.task, folder: "" },
    snapshot.folders,
    [...snapshot.files].map(([n, b]) => [n, hashOf(b)]),
  ];
}

const keyOf = (parts: unknown[]): string => hashOf(JSON.stringify(parts));
