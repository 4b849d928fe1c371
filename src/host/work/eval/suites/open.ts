import { realpathSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { AirlabError, badInput, messageOf } from "../../../../shared/error.ts";
import { entriesOf, isFile, isFolder } from "../../../../shared/task/paths.ts";
import type { Job } from "../../../job.ts";
import { chooseTasks, type TaskChoice } from "./choose.ts";
import { isTaskFile, readOwnTask } from "./own-task.ts";
import { isRtllmPrompt, readRtllm } from "./rtllm.ts";
import type { Suite, SuiteEntry } from "./suite.ts";
import { findVerilogEval } from "./verilog-eval.ts";

const MAX_ENTRIES = 200_000;
const SHOWN_FAULTS = 20;
const KINDS = "Give a folder with task.yaml files below it, or a copy of VerilogEval 2 or RTLLM.";

/** Reads the chosen tasks into memory, and reports all that cannot be read at once. */
export async function openSuite(job: Job, typed: string, choice: TaskChoice): Promise<Suite> {
  const path = resolve(typed);
  const [kind, entries] = find(job, path);
  const suite: Suite = { kind, path, problems: [], leftOut: [] };
  const faults: string[] = [];
  for (const { name, read } of chooseTasks(entries, choice)) {
    job.signal.throwIfAborted();
    try {
      const found = await read();
      if ("reason" in found) suite.leftOut.push(found);
      else suite.problems.push(found);
    } catch (error) {
      faults.push(`${name}: ${messageOf(error)} ${error instanceof AirlabError ? error.remedy : ""}`.trim());
    }
  }
  if (faults.length === 0) return suite;
  const heading = `${faults.length} of the suite's tasks cannot be read.`;
  throw badInput([heading, ...faults.slice(0, SHOWN_FAULTS)].join("\n"), "Mend them, or choose others with --task.");
}

function find(job: Job, path: string): [Suite["kind"], SuiteEntry[]] {
  if (!isFile(path) && !isFolder(path)) throw badInput(`${path} does not exist.`, KINDS);
  const problems = findVerilogEval(path);
  if (problems.length > 0) return ["verilog-eval", problems];

  const files = filesBelow(path);
  const entry = (read: (name: string, file: string) => ReturnType<SuiteEntry["read"]>) => (file: string) => {
    const name = (isFolder(path) && relative(path, dirname(file))) || basename(dirname(file));
    return { name, read: () => read(name, file) };
  };
  const tasks = files.filter((file) => isTaskFile(file) || (file === path && /\.ya?ml$/i.test(file)));
  const twin = tasks.find((file, at) => at > 0 && dirname(file) === dirname(tasks[at - 1] ?? ""));
  if (twin) throw badInput(`${dirname(twin)} has two task files.`, "Keep one.");
  if (tasks.length > 0) return ["tasks", tasks.map(entry((name, file) => readOwnTask(job, name, file)))];
  const prompts = files.filter(isRtllmPrompt);
  if (prompts.length > 0) return ["rtllm", prompts.map(entry(readRtllm))];
  if (files.some((file) => /^VerilogEval.*\.jsonl$/i.test(basename(file)))) {
    const remedy = "Use version 2, which has the same problems in the folder dataset_code-complete-iccad2023.";
    throw badInput(`${path} is VerilogEval 1, whose .jsonl files airlab does not read.`, remedy);
  }
  throw badInput(`${path} holds no task.`, KINDS);
}

/** In the order of their names. A folder that several links lead to is searched once. */
function filesBelow(root: string): string[] {
  const seen = new Set<string>();
  let count = 0;
  const search = (path: string): string[] => {
    if (++count > MAX_ENTRIES) throw badInput(`${root} has over ${MAX_ENTRIES} files.`, "Give the suite's own folder.");
    if (isFile(path)) return [path];
    if (!isFolder(path) || seen.has(realpathSync(path))) return [];
    seen.add(realpathSync(path));
    return entriesOf(path).flatMap((entry) => (basename(entry) === "node_modules" ? [] : search(entry)));
  };
  return search(root);
}
