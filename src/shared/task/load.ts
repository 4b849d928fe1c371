import { basename, dirname, resolve } from "node:path";
import { badInput } from "../error.ts";
import { printable } from "../text/printable.ts";
import { readYamlFile } from "../text/yaml-file.ts";
import type { CoreReader } from "./cores.ts";
import { expandSources } from "./file-list.ts";
import { kindOfFile } from "./kinds.ts";
import type { TaskTrail } from "./naming.ts";
import { outlineOfFile } from "./outline.ts";
import { entriesOf, isFile, isFolder } from "./paths.ts";
import { resolveTask, sourcesByKey } from "./resolve.ts";
import { type Task, taskSchema } from "./schema.ts";
import { noSources, type TaskReading } from "./sources.ts";
import { TaskVariables } from "./variables.ts";

/** Loads the task in a folder, or a task file of any name. */
export async function loadTask(path: string, trail?: TaskTrail, readCore?: CoreReader): Promise<Task> {
  const file = isFolder(path) ? taskFileIn(path) : path;
  if (file === undefined) {
    throw badInput(
      `${printable(path)} has no task.yaml.`,
      "Write one with `airlab task init`, or name the top module with --top.",
    );
  }
  trail?.named({ path: resolve(file), by: [] });
  const typed = await readYamlFile(file, taskSchema);
  const reading = readingOf(resolve(dirname(file)), basename(file), [resolve(file)], typed.env, trail);
  return resolveTask(typed, await sourcesByKey(typed, reading, readCore), reading);
}

export function readingOf(folder: string, where: string, by: string[], env = {}, trail?: TaskTrail): TaskReading {
  return { folder, where, by, trail, variables: new TaskVariables(env, folder, { where, by }, trail) };
}

/** The task that command-line arguments mean: a folder or task file, or else sources and their top module. */
export async function findTask(paths: string[], top?: string, trail?: TaskTrail, readCore?: CoreReader): Promise<Task> {
  const [first = "."] = paths;
  const isTask = paths.length <= 1 && (/\.ya?ml$/i.test(first) || (isFolder(first) && taskFileIn(first)));
  if (top !== undefined && !taskSchema.shape.top.safeParse(top).success) {
    throw badInput(`"${printable(top)}" is not a module name.`, "Give the testbench's top module, such as --top tb.");
  }
  if (isTask) return { ...(await loadTask(first, trail, readCore)), ...(top && { top }) };
  if (top !== undefined) return taskOfSources(paths.length > 0 ? paths : ["."], top, trail);
  if (isFile(first)) throw badInput("Source files need a top module.", "Name it with --top, or give a task's folder.");
  if (paths.length > 1) throw badInput("One task is checked at a time.", "Give one folder.");
  if (!isFolder(first)) throw badInput(`${printable(first)} does not exist.`, "Check the path.");
  return loadTask(first, trail, readCore);
}

export function taskFileIn(folder: string): string | undefined {
  const files = entriesOf(folder).filter((file) => /^task\.ya?ml$/i.test(basename(file)));
  if (files.length > 1) throw badInput(`There are two task files: ${files.join(" and ")}.`, "Keep one, or name one.");
  return files[0];
}

/**
 * With no task file there is no agent, so nothing is editable. The testbench is the Python, or else the file that has the
 * top module.
 */
function taskOfSources(paths: string[], top: string, trail?: TaskTrail): Task {
  const folder = resolve(paths.length === 1 && isFolder(paths[0] ?? "") ? (paths[0] ?? "") : ".");
  const declares = (file: string, kinds: RegExp, name?: string): boolean =>
    outlineOfFile(file).declares.some((each) => kinds.test(each.kind) && (!name || name === each.name));
  const packagesFirst = (files: string[]): string[] => [
    ...new Set([...files.filter((file) => declares(file, /^package$/)), ...files]),
  ];
  const named = paths.flatMap((path) =>
    isFolder(path) ? packagesFirst(entriesOf(path).filter((file) => /\.s?v$/i.test(file) && isFile(file))) : [path],
  );
  const reading = readingOf(folder, "The command", [], {}, trail);
  const all = expandSources({ ...reading, folder: resolve(".") }, named);
  const tops = all.files.filter((file) => kindOfFile(file) === "verilog" && declares(file, /module|program/, top));
  if (tops.length === 0) throw badInput(`No file declares the module "${top}".`, "Check --top and the files.");
  const python = all.files.filter((file) => kindOfFile(file) === "python");
  const files = python.length > 0 ? python : tops;
  const keys = {
    design: { ...all, named: [] },
    testbench: { ...noSources(), files, named: files },
    assertions: noSources(),
    edit: noSources(),
  };
  return resolveTask(taskSchema.parse({ top, testbench: files }), keys, reading);
}
