import { basename, join } from "node:path";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { findEngine } from "../../lab/engine/find-engine.ts";
import type { Site } from "../../lab/site.ts";
import { exclusively } from "../../system/mutex.ts";
import { realPathOf } from "../../system/real-path.ts";
import { writeUserFile } from "../../system/user-file.ts";
import { EvalJournal } from "./journal.ts";
import { runPlanOnSlurm } from "./on-slurm.ts";
import type { EvalPlan } from "./plan.ts";
import { renderPage } from "./report/page.ts";
import { type EvalReport, reportOf } from "./report/scores.ts";
import type { Books } from "./run-draws.ts";
import { runPlan } from "./run-plan.ts";

const idOf = (path: string): string => shortHash(hashOf(realPathOf(path)));

/** The same for each run on a suite, so that the same command goes on where it stopped. */
export const defaultOut = (home: Home, suite: string): string =>
  join(home.runs, `eval-${basename(suite).slice(0, 40)}-${idOf(suite)}`);

/** Does what is left of a plan. The report in `out` is kept up to date, and after Ctrl-C it is returned as it stands. */
export function evaluate(job: Job, built: Omit<Site, "engine">, plan: EvalPlan, out: string): Promise<EvalReport> {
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
      const books = { journal, errors, changed };
      const { slurm } = plan.options;
      if (slurm) {
        const farm = { ...slurm, built, books: join(job.home.runs, "evaluations", idOf(out)) };
        await runPlanOnSlurm({ ...job, witness: (lab) => journal.addLab(lab) }, farm, plan, out, books);
      } else
        await runPlan(job, { ...built, engine: await findEngine(job, built.lock) }, plan, join(out, "records"), books);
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
