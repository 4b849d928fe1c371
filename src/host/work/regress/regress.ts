import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { signatureOf } from "../../../shared/regress/outcome.ts";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import { folderNameOf } from "../../../shared/task/tests.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { exclusively } from "../../system/mutex.ts";
import { realPathOf } from "../../system/real-path.ts";
import { RESULT_FILES, ResultsFolder } from "../results/folder.ts";
import { mergeCoverage } from "./coverage.ts";
import { type DoneRun, type RunEntry, RunJournal } from "./journal.ts";
import { recoverRuns, runOnSlurm } from "./on-slurm.ts";
import type { RegressOptions } from "./options.ts";
import {
  countRuns,
  keyOfPlan,
  listRuns,
  onlyRuns,
  type PlannedTest,
  planRuns,
  type RegressPlan,
  splitRuns,
} from "./plan.ts";
import { renderJunit } from "./report/junit.ts";
import { renderPage } from "./report/page.ts";
import { type RegressReport, reportOf } from "./report/report.ts";
import { runInLab } from "./run-in-lab.ts";
import { readShards, requireSamePlan, shardFile, takeShards } from "./shards.ts";
import type { NamedTask } from "./tasks.ts";

export interface Regression {
  tasks: NamedTask[];
  options: RegressOptions;
  /** It needs no engine, which the machine that submits or merges may lack. */
  built: Omit<Site, "engine">;
  site(): Promise<Site>;
  out?: string;
  /** What starts this airlab, with this lab, in a shell. */
  command: string;
}

const MAX_ANNOUNCED = 20;
const idOf = (...paths: string[]): string => shortHash(hashOf(JSON.stringify(paths.map((path) => realPathOf(path)))));

/** The same for each regression of these tasks, so that the same command goes on where it stopped. */
function defaultOut(home: Home, tasks: NamedTask[]): string {
  const paths = tasks.map(({ path }) => path);
  const [first = ""] = paths;
  return join(
    home.runs,
    `regress-${folderNameOf(basename(paths.length > 1 ? dirname(first) : first))}-${idOf(...paths.sort())}`,
  );
}

/** Makes the runs that are left, and writes the reports. After Ctrl-C the report is returned as it stands. */
export function regress(job: Job, regression: Regression): Promise<RegressReport> {
  const { tasks, options, built } = regression;
  const { shard, rerun, merge } = options;
  const asked = rerun || merge ? undefined : listRuns(tasks, options);
  const merged = merge && readShards(job, merge);
  const folder = ResultsFolder.claim(job.home, regression.out ?? defaultOut(job.home, tasks));
  const name = `${idOf(folder.path)}${shard ? `-${shard.index}-of-${shard.of}` : ""}`;

  return exclusively(job, `regress-${name}`, async () => {
    const started = Date.now();
    const books = join(job.home.runs, "regressions", name);
    const journal = new RunJournal(join(books, "journal.jsonl"));
    await recoverRuns(job, books, journal);
    const list = asked ?? merged?.list ?? journal.head?.list;
    if (!list)
      throw badInput(`There is no regression in ${folder.path} to repeat.`, "Give the same tasks and --out as before.");
    if ((options.coverage && !list.coverage) || (options.simulator ?? list.simulator) !== list.simulator)
      throw badInput(
        "The earlier runs were made without that --coverage or --simulator.",
        "Leave it out, or start a new regression.",
      );
    const plan = planRuns(tasks, list, built.build.key);
    if (merged) requireSamePlan(merged.shards, plan);
    if (plan.tests.length === 0)
      throw badInput(`The regression in ${folder.path} was of other tests.`, "Leave out --rerun.");

    const own = shard ? (splitRuns(plan.tests, shard.of)[shard.index - 1] ?? []) : plan.tests;
    const kept = keptRuns(own, journal, folder, options);
    journal.begin({ list, planKey: keyOfPlan(plan) }, kept);
    folder.removeReports();
    if (shard) folder.remove(shardFile(shard));
    // Shards may share a folder.
    else if (kept.length === 0 && !merged?.shards.some((each) => each.folder === folder.path)) folder.remove("runs");
    // What passed before the sources changed is neither repeated nor counted.
    const tests = onlyRuns(own, (test, seed) => Boolean(journal.run(test, seed)) || !journal.lastRun(test, seed));
    if (tests.length === 0 && rerun)
      job.progress({ type: "notice", text: "Nothing failed, so there is nothing to repeat." });

    let coverage: Awaited<ReturnType<typeof mergeCoverage>>;
    const watched: Job = { ...job, witness: (lab) => journal.add({ lab }) };
    try {
      if (merged) takeShards(merged.shards, plan, journal, folder);
      else await makeRuns(watched, regression, { ...plan, tests }, { journal, folder, books });
      if (!shard) coverage = await mergeCoverage(watched, regression.site, tests, journal, folder);
      if (openRuns(tests, journal).length === 0) journal.add({ isOver: true });
    } catch (error) {
      if (!job.signal.aborted) throw error;
    } finally {
      if (shard) folder.write(shardFile(shard), readFileSync(journal.file));
    }

    const seconds = (Date.now() - started) / 1000;
    const report = reportOf({ ...regression, plan, tests, journal, folder, coverage, seconds });
    folder.write(RESULT_FILES.json, `${JSON.stringify(report, null, 2)}\n`);
    folder.write(RESULT_FILES.junit, renderJunit(report));
    folder.write(RESULT_FILES.html, renderPage(report, tasks, coverage));
    return report;
  });
}

/** The earlier runs that stay: those that passed for a rerun, and all that still hold if the last regression was cut short. */
function keptRuns(
  tests: PlannedTest[],
  journal: RunJournal,
  folder: ResultsFolder,
  options: RegressOptions,
): DoneRun[] {
  const { rerun, restart, merge } = options;
  if (!rerun && (journal.isOver || restart || merge)) return [];
  return tests.flatMap((test) =>
    test.seeds.flatMap((seed) => {
      const run = rerun ? journal.lastRun(test, seed) : journal.run(test, seed);
      const stays = run && (!rerun || run.outcome.verdict === "pass");
      return stays && existsSync(folder.pathOf(`${test.folder}/${seed}/${run.outcome.log}`)) ? run : [];
    }),
  );
}

/** A failure whose waveform was cut short is made again. Until then, it stands. */
const openRuns = (tests: PlannedTest[], journal: RunJournal): PlannedTest[] =>
  onlyRuns(
    tests,
    (test, seed) => (journal.run(test, seed)?.outcome.awaitsWaves ?? !journal.run(test, seed)) && !journal.fault(test),
  );

async function makeRuns(
  job: Job,
  { options, built, site }: Regression,
  { list, tests }: RegressPlan,
  { journal, folder, books }: { journal: RunJournal; folder: ResultsFolder; books: string },
): Promise<void> {
  const open = (): PlannedTest[] => openRuns(tests, journal);
  const total = countRuns(open());
  const known = countRuns(tests) - total;
  if (known > 0 && !options.rerun)
    job.progress({
      type: "step",
      text: `${known} of ${countRuns(tests)} runs are done already; --restart repeats them`,
    });
  if (total === 0) return;
  job.progress({
    type: "step",
    text: `Making ${total} ${total === 1 ? "run" : "runs"}. The results gather in ${folder.path}`,
  });

  let [done, failed] = [0, 0];
  const announced = new Set<string>();
  const record = (entry: RunEntry): void => {
    journal.add(entry);
    if (!entry.run) return;
    const { task, test, seed, outcome } = entry.run;
    const error = outcome.failure?.error;
    if (error && announced.size < MAX_ANNOUNCED && announced.size < announced.add(task + signatureOf(error)).size)
      job.progress({
        type: "step",
        text: `${outcome.verdict}: ${task} ${test} seed ${seed}: ${error.message.split("\n")[0]}`,
      });
    if (outcome.awaitsWaves) return;
    if (error) failed++;
    job.progress({ type: "count", text: `${++done} of ${total} runs, ${failed} failed`, done, total });
  };
  const { jobs, memoryBytes, slurm } = options;
  const runner = { jobs, memoryBytes, coverage: list.coverage, simulators: list.simulator && [list.simulator] };
  if (slurm) await runOnSlurm(job, { ...slurm, built, books }, { open, options: runner, folder, record });
  else await runInLab(job, await site(), { tests: open(), options: runner, folder, record });
}
