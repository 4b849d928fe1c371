import { Exit } from "../../../shared/error.ts";
import { errorOf } from "../../../shared/solve/fault.ts";
import type { Fault } from "../../../shared/solve/worker.ts";
import type { Job } from "../../job.ts";
import type { EvalJournal } from "./journal.ts";
import type { Draw } from "./plan.ts";
import { readingOf, type Solved } from "./reading.ts";

/** After this many errors in a row, the server is taken to be down. */
const MAX_ERRORS = 3;

export interface Books {
  journal: EvalJournal;
  /** Those of this run, by the key of the draw. */
  errors: Map<string, Fault>;
  /** Called after each draw. */
  changed(): Promise<unknown>;
}

export const isOpen = (journal: EvalJournal, { key, task }: Draw): boolean =>
  !journal.get(key).sample && !journal.get(task.key).screening?.reason;

/** Runs those of one model's draws that have no result yet. A task that ends in an error is left for the next run. */
export async function runDraws(
  job: Job,
  draws: Draw[],
  { journal, errors, changed }: Books,
  solve: (draw: Draw) => Promise<Solved>,
): Promise<void> {
  const failed = new Set<Draw["task"]>();
  let errorsInRow = 0;
  // Tasks that have had errors come last, or a few on which a server always fails would bar the rest.
  const past = new Map<Draw["task"], number>();
  for (const { key, task } of draws) past.set(task, (past.get(task) ?? 0) + (journal.get(key).errors ?? 0));
  const ordered = draws.toSorted((one, other) => (past.get(one.task) ?? 0) - (past.get(other.task) ?? 0));
  for (const [at, draw] of ordered.entries()) {
    const { candidate, task, sample, isBaseline } = draw;
    if (!isOpen(journal, draw) || failed.has(task)) continue;
    job.signal.throwIfAborted();
    const title = `${candidate.model}: ${task.problem.name}, ${isBaseline ? "baseline" : "sample"} ${sample}`;
    job.progress({ type: "step", text: `[${at + 1}/${draws.length}] ${title}` });
    const reading = readingOf(draw, await solve(draw));
    if ("error" in reading) {
      job.signal.throwIfAborted();
      if (reading.error.exitCode === Exit.badInput) throw errorOf(reading.error);
      job.progress({ type: "notice", text: `${title} has no result. ${reading.error.message}` });
      errors.set(draw.key, reading.error);
      failed.add(task);
      await journal.add(draw.key, { errors: (journal.get(draw.key).errors ?? 0) + 1 });
    } else if ("reason" in reading) await journal.add(task.key, { screening: { task: task.problem.name, ...reading } });
    else await journal.add(draw.key, reading);
    await changed();
    errorsInRow = "error" in reading ? errorsInRow + 1 : 0;
    if (errorsInRow === MAX_ERRORS) return;
  }
}
