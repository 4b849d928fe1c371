import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { isError, type MutationSummary } from "../../shared/check/result.ts";
import type { Examination } from "./examine.ts";
import { programTexts } from "./instrument/program.ts";
import type { JudgeJob } from "./job.ts";
import { judgeRun } from "./rules/run-verdict.ts";
import { simulate } from "./run/simulate.ts";
import { assertionBodies } from "./source/assertions.ts";
import { describeMutant, findMutants, type Mutant } from "./source/mutants.ts";

/** A share is measured on this many, drawn by the seed. */
const SAMPLE = 20;
/** An assertion that has caught nothing gets this many chances. */
const MOST = 120;
/** Fixed, so that the result does not depend on the number of cores. */
const BATCH = 4;

export interface MutationResult extends MutationSummary {
  /** Mutants caught, by the assertion's checkpoint. */
  catches: Map<number, number>;
}

/** Injects bugs into the design, one at a time. If the task has assertions, only they can catch one. */
export async function mutate(job: JudgeJob, base: Examination): Promise<MutationResult> {
  const { task } = job.snapshot;
  const { simulator, program } = base;
  const graded = program.checkpoints.flatMap((checkpoint, index) => (checkpoint.graded ? [index] : []));
  const result: MutationResult = { tried: 0, caught: 0, survivors: [], catches: new Map() };
  const limit = pLimit(availableParallelism());
  // Many bugs hang a testbench. The margin is wide, because a hang counts as caught.
  const timeout = Math.min(task.timeout, 5 + 50 * Math.max(...base.runs.map(({ seconds }) => seconds)));

  /** Undefined if the mutant does not compile. */
  const attempt = async (job: JudgeJob, mutant: Mutant): Promise<{ caught: boolean; by: number[] } | undefined> => {
    const compiled = await simulator.compile(job, program.unit, programTexts(program, [mutant.edit]), "mutant");
    if (compiled.diagnostics.some(isError)) return undefined;
    const by = new Set<number>();
    for (const seed of task.seeds) {
      const conditions = { seed, powerup: simulator.fourState ? "unknown" : "zero" } as const;
      const run = await simulate(job, { ...base, compiled }, conditions, {
        timeout,
        maxFailures: graded.length > 0 ? 100_000 : 50,
      });
      if (graded.length === 0 && judgeRun(task, program, run, simulator.name).verdict !== "pass")
        return { caught: true, by: [] };
      for (const checkpoint of graded) if (run.transcript.reached.has(checkpoint)) by.add(checkpoint);
    }
    return { caught: by.size > 0, by: [...by] };
  };

  const tryAll = async (mutants: Mutant[], isScored: boolean): Promise<void> => {
    const outcomes = await Promise.all(
      mutants.map((mutant) => limit(() => inOwnScratch(job, (own) => attempt(own, mutant)))),
    );
    for (const [index, mutant] of mutants.entries()) {
      const outcome = outcomes[index];
      for (const checkpoint of outcome?.by ?? [])
        result.catches.set(checkpoint, (result.catches.get(checkpoint) ?? 0) + 1);
      if (!outcome || !isScored) continue;
      result.tried++;
      if (outcome.caught) result.caught++;
      else result.survivors.push(describeMutant(program.unit, mutant));
    }
  };

  let queue = findMutants(program.unit, task.seeds[0] ?? 1);
  job.progress({ type: "step", text: "Injecting bugs into the design" });
  while (task.mutation && result.tried < SAMPLE && queue.length > 0)
    await tryAll(queue.splice(0, SAMPLE - result.tried), true);

  // Then aim at the signals of the assertions that still have nothing. That is no fair sample, so it moves no share.
  const bodyOf = assertionBodies(program.unit);
  for (let spent = 0; spent < MOST && queue.length > 0; spent += BATCH) {
    const idle = graded
      .filter((checkpoint) => !result.catches.has(checkpoint))
      .flatMap((checkpoint) => program.checkpoints[checkpoint]?.assertion ?? []);
    if (idle.length === 0) break;
    const signals = new Set(idle.flatMap(bodyOf));
    const isAimed = ({ target = "" }: Mutant): boolean => signals.has(target);
    queue = [...queue.filter(isAimed), ...queue.filter((mutant) => !isAimed(mutant))];
    await tryAll(queue.splice(0, BATCH), !task.mutation);
  }
  return result;
}

/** A build can take hundreds of megabytes, and the scratch folder is in memory. */
async function inOwnScratch<T>(job: JudgeJob, work: (job: JudgeJob) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(job.scratch, "mutant-"));
  return work({ ...job, scratch }).finally(() => rmSync(scratch, { recursive: true, force: true }));
}
