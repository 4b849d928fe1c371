import { badInput } from "../../../shared/error.ts";
import type { Batch } from "../../../shared/regress/wire.ts";
import { grouped } from "../../../shared/system/grouped.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { MAX_RUNS } from "../../../shared/task/schema.ts";
import { buildKeyOf, casesOf, chooseCases, countOfSeeds, folderNameOf, seedsOf } from "../../../shared/task/tests.ts";
import type { RegressOptions, Shard } from "./options.ts";
import type { NamedTask } from "./tasks.ts";

/** What a regression is to run, by names that outlast a change to the sources. */
export interface RunList extends Pick<RegressOptions, "coverage" | "simulator"> {
  tests: { task: string; test: string; seeds: number[] }[];
}

export interface PlannedTest extends Batch {
  task: NamedTask;
  /** Changes with all that a run's result depends on, but for its seed. */
  key: string;
  /** Tests with the same one run the same program. */
  build: string;
  /** Of its runs, in the results. */
  folder: string;
}

export interface RegressPlan {
  list: RunList;
  tests: PlannedTest[];
}

/** The runs that the tasks and the flags ask for. */
export function listRuns(tasks: NamedTask[], options: RegressOptions): RunList {
  const { choice, firstSeed, coverage, simulator } = options;
  const all = tasks.flatMap(({ name, snapshot }) => casesOf(snapshot.task).map((each) => ({ ...each, task: name })));
  const cases = chooseCases(all, choice).map((each) => ({ ...each, seeds: options.seeds ?? each.seeds }));
  const total = cases.reduce((sum, each) => sum + countOfSeeds(each.seeds), 0);
  if (total > MAX_RUNS) throw badInput(`That makes ${total} runs.`, `Keep a regression to ${MAX_RUNS}.`);
  if (firstSeed && cases.every(({ seeds }) => typeof seeds !== "number"))
    throw badInput("--first-seed changes nothing here, since every test lists its seeds.", "Add --seeds N.");
  const tests = cases.map(({ task, name, seeds }) => ({ task, test: name, seeds: seedsOf(seeds, firstSeed) }));
  return { tests, coverage, simulator };
}

/** `lab` stands for the images and airlab itself. A listed test that no longer exists is left out. */
export function planRuns(tasks: NamedTask[], list: RunList, lab: string): RegressPlan {
  const known = new Map(
    tasks.map((task) => {
      const { files, folders, task: keys } = task.snapshot;
      // Without the folder, so that a shard may have its own checkout.
      const settings = { ...keys, folder: "", waves: "", tests: {}, sweep: {}, seeds: [] };
      const content = hashOf(
        JSON.stringify([lab, settings, folders, [...files].map(([name, bytes]) => [name, hashOf(bytes)])]),
      );
      return [task.name, { task, content, cases: new Map(casesOf(keys).map((each) => [each.name, each.keys])) }];
    }),
  );
  const runsOf = new Map<string, number>();
  const tests = list.tests.flatMap(({ task: taskName, test: name, seeds }, id) => {
    const { task, content, cases } = known.get(taskName) ?? {};
    const keys = cases?.get(name);
    if (!task || !keys) return [];
    const [lead = 1] = seeds;
    const key = hashOf(JSON.stringify([content, keys, lead, list.coverage, list.simulator]));
    const build = `${taskName} ${buildKeyOf({ keys })}`;
    runsOf.set(build, (runsOf.get(build) ?? 0) + seeds.length);
    return [
      { id, name, keys, seeds, lead, task, key, build, folder: `runs/${folderNameOf(taskName)}/${folderNameOf(name)}` },
    ];
  });
  return { list, tests: tests.map((test) => ({ ...test, runsOfBuild: runsOf.get(test.build) ?? 0 })) };
}

export const keyOfPlan = ({ tests }: RegressPlan): string =>
  hashOf(JSON.stringify(tests.map(({ task, name, key, seeds }) => [task.name, name, key, seeds])));

export const countRuns = (tests: { seeds: number[] }[]): number =>
  tests.reduce((sum, { seeds }) => sum + seeds.length, 0);

export const byTask = (tests: PlannedTest[]): Map<NamedTask, PlannedTest[]> => grouped(tests, ({ task }) => task);

/** The tests, with only some of their seeds. */
export function onlyRuns(tests: PlannedTest[], isChosen: (test: PlannedTest, seed: number) => boolean): PlannedTest[] {
  return tests
    .map((test) => ({ ...test, seeds: test.seeds.filter((seed) => isChosen(test, seed)) }))
    .filter(({ seeds }) => seeds.length > 0);
}

/**
 * The runs in `of` parts of one size. A part has as few builds as it can, and of each build a like share of every test,
 * since tests differ in length.
 */
export function splitRuns(tests: PlannedTest[], of: Shard["of"]): PlannedTest[][] {
  const firsts = new Map(tests.toReversed().map(({ build, id }) => [build, id]));
  const runs = tests
    .flatMap((test) =>
      test.seeds.map((seed, at) => ({ test, seed, rank: (firsts.get(test.build) ?? 0) + at / test.seeds.length })),
    )
    .sort((a, b) => a.rank - b.rank);
  const parts = Array.from({ length: of }, () => new Map<PlannedTest, number[]>());
  runs.forEach(({ test, seed }, at) => {
    const part = parts[Math.floor((at * of) / runs.length)];
    if (!part?.get(test)?.push(seed)) part?.set(test, [seed]);
  });
  return parts.map((part) => [...part].map(([test, seeds]) => ({ ...test, seeds })).sort((a, b) => a.id - b.id));
}
