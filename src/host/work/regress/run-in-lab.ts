import { createHash, type Hash } from "node:crypto";
import { PassThrough, Readable } from "node:stream";
import { toWire, WIRE_FORMAT } from "../../../shared/check/wire.ts";
import { outcomeSchema } from "../../../shared/regress/outcome.ts";
import { PACKED_COVERAGE, type RunnerOptions, type RunnerRequest } from "../../../shared/regress/wire.ts";
import type { Job } from "../../job.ts";
import type { Box } from "../../lab/engine/box.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { whereThisRuns } from "../../lab/witness.ts";
import { askJudge, NoLandlock } from "../check/ask-judge.ts";
import { ownCache, sharedCache } from "../check/judge-lab.ts";
import type { ResultsFolder } from "../results/folder.ts";
import type { RunEntry } from "./journal.ts";
import { byTask, type PlannedTest } from "./plan.ts";

export interface RunOrder {
  tests: PlannedTest[];
  options: Omit<RunnerOptions, "guardsCache">;
  folder: ResultsFolder;
  record(entry: RunEntry): void;
}

/** Makes the runs in a sealed lab of their own, and records each as it ends. */
export async function runInLab(job: Job, site: Site, order: RunOrder): Promise<void> {
  const inLab = (tests: PlannedTest[], history: string, guardsCache: boolean): Promise<void> =>
    withThrowawayLab(job, site, { purpose: "check", history, ollama: false }, ({ boxes }) =>
      runInBox(job, boxes.workbench, { ...order, tests }, guardsCache),
    );
  try {
    await inLab(order.tests, await sharedCache(job.home), true);
  } catch (error) {
    if (!(error instanceof NoLandlock)) throw error;
    job.progress({ type: "step", text: "With no Landlock here, each task gets a lab and a cache of its own" });
    for (const [task, tests] of byTask(order.tests)) await inLab(tests, await ownCache(job.home, task.snapshot), false);
  }
}

async function runInBox(job: Job, workbench: Box, order: RunOrder, guardsCache: boolean): Promise<void> {
  const { tests, folder, record } = order;
  function* requests(): Generator<RunnerRequest> {
    yield { format: WIRE_FORMAT, options: { ...order.options, guardsCache } };
    for (const [{ name, snapshot }, own] of byTask(tests))
      yield { name, snapshot: toWire(snapshot), batches: own.map(({ task, key, build, folder, ...batch }) => batch) };
    yield { end: true };
  }
  const input = new PassThrough();
  Readable.from(asLines(requests())).pipe(input, { end: false });

  const { node } = whereThisRuns();
  // The lab is heard only on a run that it was given, until that is complete.
  const open = new Map(tests.map((test) => [test.id, { test, seeds: new Set(test.seeds) }]));
  /** The runs that have begun to send files, each with the hash of its coverage. */
  const begun = new Map<string, Hash>();
  await askJudge(workbench, "--regress", { ...job, input }, (reply) => {
    if ("piece" in reply) {
      const [id, seed, ...rest] = reply.piece.file.split("/");
      const { test, seeds } = open.get(Number(id)) ?? {};
      if (!test || !seeds?.has(Number(seed))) return;
      const [run, name] = [`${test.folder}/${Number(seed)}`, rest.join("/")];
      if (!begun.has(run)) folder.remove(run);
      const hash = begun.get(run) ?? createHash("sha256");
      begun.set(run, name === PACKED_COVERAGE ? hash.update(reply.piece.data, "base64") : hash);
      folder.keep({ ...reply.piece, file: `${run}/${name}` });
    } else if ("run" in reply) {
      const { id, seed } = reply.run;
      const { test, seeds } = open.get(id) ?? {};
      const outcome = outcomeSchema.parse(reply.run.outcome);
      if (!test || !seeds?.has(seed)) return;
      const coverageHash = outcome.coverage && `sha256:${begun.get(`${test.folder}/${seed}`)?.digest("hex")}`;
      if (!outcome.awaitsWaves && seeds.delete(seed)) begun.delete(`${test.folder}/${seed}`);
      record({ run: { task: test.task.name, test: test.name, seed, key: test.key, node, outcome, coverageHash } });
    } else if ("fault" in reply) {
      const { ids, message, remedy } = reply.fault;
      for (const { task, name } of ids.flatMap((id) => open.get(id)?.test ?? []))
        record({ fault: { task: task.name, test: name, message: `${message}`, remedy: `${remedy}` } });
    }
  }).finally(() => input.end());
}

export function* asLines(values: Iterable<object>): Generator<string> {
  for (const value of values) yield `${JSON.stringify(value)}\n`;
}
