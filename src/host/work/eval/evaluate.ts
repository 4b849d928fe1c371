import { basename, join } from "node:path";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { exclusively } from "../../system/mutex.ts";
import { realPathOf } from "../../system/real-path.ts";
import { writeUserFile } from "../../system/user-file.ts";
import { withSharedModels } from "../solve/shared-models.ts";
import { solveCopy } from "../solve/solve.ts";
import { EvalJournal } from "./journal.ts";
import type { EvalPlan } from "./plan.ts";
import { renderPage } from "./report/page.ts";
import { type EvalReport, reportOf } from "./report/scores.ts";
import { type Books, isOpen, runDraws } from "./run-draws.ts";
import { judgedBy, screenAll } from "./screen.ts";

const idOf = (path: string): string => shortHash(hashOf(realPathOf(path)));

/** The same for each run on a suite, so that the same command goes on where it stopped. */
export const defaultOut = (home: Home, suite: string): string =>
  join(home.runs, `eval-${basename(suite).slice(0, 40)}-${idOf(suite)}`);

/** Does what is left of a plan. The report in `out` is kept up to date, and after Ctrl-C it is returned as it stands. */
export function evaluate(job: Job, site: Site, plan: EvalPlan, out: string): Promise<EvalReport> {
  return exclusively(job, `eval-${idOf(out)}`, async () => {
    const journal = await EvalJournal.open(out);
    if (plan.options.fresh) await journal.forget([...plan.tasks, ...plan.draws].map(({ key }) => key));
    const errors: Books["errors"] = new Map();
    const changed = () => save(reportOf(plan, journal, errors, out));
    const { done, planned } = await changed();
    if (done > 0)
      job.progress({ type: "step", text: `${done} of ${planned} runs are done already; --fresh repeats them` });
    job.progress({ type: "step", text: `The results gather in ${out}` });
    try {
      await screenAll(job, site, plan.tasks, journal);
      for (const candidate of plan.candidates) {
        const draws = plan.draws.filter((draw) => draw.candidate === candidate);
        if (!draws.some((draw) => isOpen(journal, draw))) continue;
        await withSharedModels(job, site, { ...plan.options.solve, model: candidate.model }, (shared) =>
          runDraws(job, draws, { journal, errors, changed }, ({ task, options: { mode, seed, maxRounds } }) => {
            const { snapshot, instructions, hidden } = task.problem;
            const copy = {
              snapshot: judgedBy(snapshot, journal.get(task.key).screening?.simulator),
              instructions,
              hidden,
            };
            return solveCopy(job, site, copy, { ...shared, mode, seed, maxRounds }, join(out, "records"));
          }),
        );
      }
    } catch (error) {
      if (!job.signal.aborted) throw error;
    }
    return changed();
  });
}

async function save(report: EvalReport): Promise<EvalReport> {
  await writeUserFile(report.files.json, `${JSON.stringify(report, null, 2)}\n`);
  await writeUserFile(report.files.html, renderPage(report));
  return report;
}
