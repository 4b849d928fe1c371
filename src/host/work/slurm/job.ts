import { readFileSync } from "node:fs";
import { deserialize } from "node:v8";
import { AirlabError, badInput, messageOf } from "../../../shared/error.ts";
import { homeAt } from "../../home.ts";
import type { Job } from "../../job.ts";
import { stopPrivate } from "../../lab/engine/private-engine.ts";
import type { LabRecord } from "../../lab/lab-record.ts";
import { BrokenSeal } from "../../lab/seal/seal.ts";
import { openSite } from "../../lab/site.ts";
import { whereThisRuns } from "../../lab/witness.ts";
import { openBlob } from "../../provision/images/build.ts";
import { loadImages } from "../../provision/images/load.ts";
import { openLab } from "../../provision/lab-file/lab-file.ts";
import { appendLine } from "../../text/appended-lines.ts";
import { doEvalPart, type EvalPart } from "../eval/on-slurm.ts";
import { doRegressPart, type RegressPart } from "../regress/on-slurm.ts";
import { filesOfJob, type JobOrder } from "./farm.ts";
import { withNodeHome } from "./node-home.ts";

/** One job of an array, on its node: a sealed lab of its own, under an engine of its own. */
export async function doJob(given: Job, array: string): Promise<void> {
  const index = process.env.SLURM_ARRAY_TASK_ID;
  if (!index) throw badInput("Only Slurm runs this command.", "Use `airlab regress --slurm`.");
  const files = filesOfJob(array, index);
  const order: JobOrder<RegressPart | EvalPart> = deserialize(readFileSync(files.order));
  const witness = (lab: LabRecord): void => appendLine(files.labs, lab);
  const say = (line: object): void => appendLine(files.found, line);
  try {
    await withNodeHome({ ...given, home: homeAt(order.home, given.home.system), witness }, async (job) => {
      // For the programs that this one starts.
      process.env.AIRLAB_HOME = job.home.root;
      try {
        const site = await openSite(job, await openLab(order.lab));
        if (site.build.key !== order.buildKey)
          throw new AirlabError(
            "This node has another lab than the one that was submitted.",
            "Install the same bundle on every node.",
          );
        if (!job.home.system) await loadImages(job, site.engine, site.build, (hash) => openBlob(job.home, hash));
        const { part } = order;
        await (part.kind === "regress" ? doRegressPart(job, site, part, say) : doEvalPart(job, site, part, say));
      } finally {
        await stopPrivate({ ...job, signal: new AbortController().signal });
      }
    });
  } catch (error) {
    // A job that Slurm ends has lost its time, and says nothing against its node.
    if (given.signal.aborted) throw error;
    const where = whereThisRuns();
    const seal = error instanceof BrokenSeal ? error.checks : [];
    const said = [messageOf(error), error instanceof AirlabError && error.remedy].filter(Boolean).join(" ");
    witness({ ...where, id: `${where.job}`, seal, attempts: [], isComplete: false, error: said.slice(0, 2000) });
    throw error;
  }
}
