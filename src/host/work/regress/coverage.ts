import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { type CoverPoint, parseCoverage } from "../../../shared/check/coverage.ts";
import { type MergeRequest, PACKED_COVERAGE } from "../../../shared/regress/wire.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { isFile } from "../../../shared/task/paths.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { askJudge } from "../check/ask-judge.ts";
import { COVERAGE_FILES, type ResultsFolder } from "../results/folder.ts";
import type { RunJournal } from "./journal.ts";
import { byTask, type PlannedTest } from "./plan.ts";
import { asLines } from "./run-in-lab.ts";

export interface MergedCoverage {
  /** With whole paths. */
  all: CoverPoint[];
  /** By name. `isWhole` says that every run that passed has a share in the points. */
  tasks: Map<string, { points: CoverPoint[]; isWhole: boolean }>;
}

/** Adds up the coverage of the runs that passed, in a lab, and writes the sum. Undefined if none has any. */
export async function mergeCoverage(
  job: Job,
  site: () => Promise<Site>,
  tests: PlannedTest[],
  journal: RunJournal,
  folder: ResultsFolder,
): Promise<MergedCoverage | undefined> {
  const tasks = [...byTask(tests)].filter(([, own]) =>
    own.some((test) => test.seeds.some((seed) => journal.run(test, seed)?.coverageHash)),
  );
  if (tasks.length === 0) return undefined;
  const lacking = new Set<number>();
  function* requests(): Generator<MergeRequest> {
    for (const [at, [{ snapshot }, own]] of tasks.entries()) {
      yield { task: at, folder: snapshot.task.folder };
      for (const test of own) {
        for (const run of test.seeds.map((seed) => journal.run(test, seed))) {
          if (run?.outcome.verdict !== "pass") continue;
          const file = folder.pathOf(`${test.folder}/${run.seed}/${PACKED_COVERAGE}`);
          const bytes = isFile(file) ? readFileSync(file) : undefined;
          if (bytes && hashOf(bytes) === run.coverageHash) yield { packed: bytes.toString("base64") };
          else lacking.add(at);
        }
      }
    }
  }

  job.progress({ type: "step", text: "Merging the coverage" });
  const pieces = new Map<string, Buffer[]>();
  await withThrowawayLab(job, await site(), { purpose: "check", ollama: false }, ({ boxes }) =>
    askJudge(boxes.workbench, "--merge", { ...job, input: Readable.from(asLines(requests())) }, (reply) => {
      if (!("piece" in reply)) return;
      const { file, data } = reply.piece;
      pieces.set(file, [...(pieces.get(file) ?? []), Buffer.from(data, "base64")]);
    }),
  );
  const textOf = (file: string): string => `${Buffer.concat(pieces.get(file) ?? [])}`;
  for (const file of Object.values(COVERAGE_FILES)) folder.write(file, textOf(file));
  return {
    all: parseCoverage(textOf(COVERAGE_FILES.coverage)),
    tasks: new Map(
      tasks.map(([{ name }], at) => [name, { points: parseCoverage(textOf(`${at}.dat`)), isWhole: !lacking.has(at) }]),
    ),
  };
}
