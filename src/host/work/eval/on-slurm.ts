import { join } from "node:path";
import { errorOf } from "../../../shared/solve/fault.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { withScratch } from "../../system/scratch.ts";
import { type Farm, recoverArrays, runOnFarm } from "../slurm/farm.ts";
import { EvalJournal, type EvalLine, lineSchema } from "./journal.ts";
import type { EvalPlan } from "./plan.ts";
import { type Books, isOpen } from "./run-draws.ts";
import { runPlan } from "./run-plan.ts";

/** What one job of the array is to do. */
export interface EvalPart {
  kind: "eval";
  plan: Omit<EvalPlan, "suite">;
  out: string;
}

/** Has Slurm make the draws. They are in order of their models, so a job loads as few as it can. */
export async function runPlanOnSlurm(
  job: Job,
  farm: Farm,
  plan: EvalPlan,
  out: string,
  { journal, changed }: Books,
): Promise<void> {
  const hearing = {
    schema: lineSchema,
    async hear({ format: _, key, ...found }: EvalLine): Promise<void> {
      await journal.add(key, found);
      if (found.sample) job.progress({ type: "step", text: `${found.sample.model}: ${found.sample.task} is done` });
      if (found.sample) await changed();
    },
  };
  await recoverArrays(job, farm.books, plan.options.fresh ? { ...hearing, hear() {} } : hearing);
  await runOnFarm(job, farm, {
    ...hearing,
    partsLeft(most) {
      const open = plan.draws.filter((draw) => isOpen(journal, draw));
      const size = Math.min(most, open.length);
      return Array.from({ length: size }, (_, at): EvalPart => {
        const draws = open.slice(Math.floor((at * open.length) / size), Math.floor(((at + 1) * open.length) / size));
        const tasks = [...new Set(draws.map(({ task }) => task))];
        return { kind: "eval", out, plan: { options: plan.options, candidates: plan.candidates, tasks, draws } };
      });
    },
  });
}

/** On a node. */
export function doEvalPart(job: Job, site: Site, { plan, out }: EvalPart, say: (line: object) => void): Promise<void> {
  return withScratch(job.home, async (scratch) => {
    const journal = await EvalJournal.open(scratch, say);
    const errors: Books["errors"] = new Map();
    await runPlan(job, site, plan, join(out, "records"), { journal, errors, changed: async () => {} });
    for (const fault of errors.values()) throw errorOf(fault);
  });
}
