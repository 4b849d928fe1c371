import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { isFolder } from "../../../shared/task/paths.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Job } from "../../job.ts";
import { Exposure } from "../../lab/approval/exposure.ts";
import { realPathOf } from "../../system/real-path.ts";
import type { ResultsFolder } from "../results/folder.ts";
import { RunJournal } from "./journal.ts";
import type { Shard } from "./options.ts";
import { keyOfPlan, type RegressPlan, type RunList } from "./plan.ts";

export const shardFile = ({ index, of }: Shard): string => `shard-${index}-of-${of}.jsonl`;
const SHARD_FILE = /^shard-\d+-of-\d+\.jsonl$/;

export interface FoundShard {
  folder: string;
  journal: RunJournal;
}

/** The shards in these folders, and the runs of the whole regression that they are parts of. */
export function readShards(job: Job, folders: string[]): { shards: FoundShard[]; list: RunList } {
  const remedy = "Give --merge the --out folder of each shard.";
  const shards = [...new Set(folders.map((typed) => realPathOf(typed)))].flatMap((folder) => {
    const names = isFolder(folder) ? readdirSync(folder).filter((name) => SHARD_FILE.test(name)) : [];
    if (names.length === 0) throw badInput(printable(`${folder} has no shard's results.`), remedy);
    if (new Exposure(job.home).of(folder).length > 0)
      job.progress({
        type: "notice",
        text: `A lab could have written in ${folder}. Its results are taken on your word.`,
      });
    return names.sort().map((name) => ({ folder, journal: new RunJournal(join(folder, name)) }));
  });
  const list = shards[0]?.journal.head?.list;
  if (!list)
    throw badInput(
      printable(`${shards[0]?.journal.file} is damaged, or from a newer airlab.`),
      "Run that shard again.",
    );
  return { shards, list };
}

export function requireSamePlan(shards: FoundShard[], plan: RegressPlan): void {
  const key = keyOfPlan(plan);
  const other = shards.find(({ journal }) => journal.head?.planKey !== key);
  if (!other) return;
  throw badInput(
    printable(`${other.journal.file} is of other sources, tests or seeds, or of another lab.`),
    "Give every shard the same tasks and flags, and the merge the same tasks. Remove the files of older shards.",
  );
}

/** Takes over the shards' runs, with their files. */
export function takeShards(
  shards: FoundShard[],
  { tests }: RegressPlan,
  journal: RunJournal,
  into: ResultsFolder,
): void {
  const copy = (root: string, name: string): void => {
    for (const entry of readdirSync(join(root, name), { withFileTypes: true })) {
      const path = `${name}/${entry.name}`;
      if (entry.isDirectory()) copy(root, path);
      else if (entry.isFile()) into.write(path, readFileSync(join(root, path)));
    }
  };
  for (const { folder, journal: shard } of shards) {
    for (const lab of shard.labs) journal.add({ lab });
    for (const test of tests) {
      if (shard.fault(test)) journal.add({ fault: shard.fault(test) });
      for (const run of test.seeds.flatMap((seed) => shard.run(test, seed) ?? [])) {
        // If two shards have a run, a pass does not replace a failure.
        if ((journal.run(test, run.seed)?.outcome.verdict ?? "pass") !== "pass") continue;
        const files = join(folder, test.folder, `${run.seed}`);
        if (folder !== into.path && isFolder(files) && realPathOf(files) === files)
          copy(folder, `${test.folder}/${run.seed}`);
        journal.add({ run });
      }
    }
  }
}
