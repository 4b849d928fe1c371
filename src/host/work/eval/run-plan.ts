import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { withSharedModels } from "../solve/shared-models.ts";
import { solveCopy } from "../solve/solve.ts";
import type { EvalPlan } from "./plan.ts";
import { type Books, isOpen, runDraws } from "./run-draws.ts";
import { judgedBy, screenAll } from "./screen.ts";

/** Does on this machine what is left of a plan. Each solve's record goes in `records`. */
export async function runPlan(
  job: Job,
  site: Site,
  plan: Omit<EvalPlan, "suite">,
  records: string,
  books: Books,
): Promise<void> {
  const { journal } = books;
  await screenAll(job, site, plan.tasks, journal);
  for (const candidate of plan.candidates) {
    const draws = plan.draws.filter((draw) => draw.candidate === candidate);
    if (!draws.some((draw) => isOpen(journal, draw))) continue;
    await withSharedModels(job, site, { ...plan.options.solve, model: candidate.model }, (shared) =>
      runDraws(job, draws, books, ({ task, options: { mode, seed, maxRounds } }) => {
        const { snapshot, instructions, hidden } = task.problem;
        const copy = { snapshot: judgedBy(snapshot, journal.get(task.key).screening?.simulator), instructions, hidden };
        return solveCopy(job, site, copy, { ...shared, mode, seed, maxRounds }, records);
      }),
    );
  }
}
