import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { ResultsFolder } from "../results/folder.ts";
import { type Farm, type FarmWork, recoverArrays, runOnFarm } from "../slurm/farm.ts";
import { entrySchema, type RunJournal } from "./journal.ts";
import { countRuns, type PlannedTest, splitRuns } from "./plan.ts";
import { type RunOrder, runInLab } from "./run-in-lab.ts";

/** What one job of the array is to do. It has the sources as they were when the regression began. */
export interface RegressPart extends Pick<RunOrder, "tests" | "options"> {
  kind: "regress";
  out: string;
}

const hearing = (record: RunOrder["record"]): Pick<FarmWork<typeof entrySchema>, "schema" | "hear"> => ({
  schema: entrySchema,
  hear: record,
});

/** Has Slurm make the runs. The jobs write the logs in the results' folder themselves. */
export function runOnSlurm(
  job: Job,
  farm: Farm,
  { open, options, folder, record }: Omit<RunOrder, "tests"> & { open(): PlannedTest[] },
): Promise<void> {
  return runOnFarm(
    job,
    { ...farm, cpus: options.jobs, memoryBytes: options.memoryBytes },
    {
      ...hearing(record),
      partsLeft(most) {
        const left = open();
        return splitRuns(left, Math.min(most, countRuns(left))).map(
          (tests): RegressPart => ({ kind: "regress", tests, options, out: folder.path }),
        );
      },
    },
  );
}

/** Takes what the jobs of a regression that was killed have found since. */
export const recoverRuns = (job: Job, books: string, journal: RunJournal): Promise<void> =>
  recoverArrays(
    { ...job, witness: (lab) => journal.add({ lab }) },
    books,
    hearing((entry) => journal.add(entry)),
  );

/** On a node. */
export function doRegressPart(job: Job, site: Site, part: RegressPart, say: (line: object) => void): Promise<void> {
  const { SLURM_CPUS_ON_NODE: cpus = "1", SLURM_MEM_PER_NODE: megabytes, SLURM_MEM_PER_CPU: each } = process.env;
  // The engine and the judge need some of it.
  const granted = 0.8 * 2 ** 20 * (Number(megabytes) || Number(each) * Number(cpus)) || undefined;
  return runInLab(job, site, {
    tests: part.tests,
    options: {
      ...part.options,
      jobs: part.options.jobs ?? Number(cpus),
      memoryBytes: granted ?? part.options.memoryBytes,
    },
    folder: new ResultsFolder(part.out),
    record: (entry) => say({ format: 1, ...entry }),
  });
}
