import { readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { badInput } from "../error.ts";
import { printable } from "../text/printable.ts";
import { readYamlFile } from "../text/yaml-file.ts";
import { expandSources } from "./file-list.ts";
import type { TaskTrail } from "./naming.ts";
import { entriesOf, isFile, isFolder, typedPath } from "./paths.ts";
import { type Task, type TaskFile, taskSchema } from "./schema.ts";

const NOT_VERILOG = /\.(c|cc|cpp|cxx|so|a|o|vlt|vhdl?|ya?ml)$/i;

/** Loads the task in a folder, or a task file of any name. */
export async function loadTask(path: string, trail?: TaskTrail): Promise<Task> {
  const file = isFolder(path) ? taskFileIn(path) : path;
  if (file === undefined) {
    throw badInput(
      `${printable(path)} has no task.yaml.`,
      "Write one (docs/tasks.md), or name the top module with --top.",
    );
  }
  trail?.named({ path: resolve(file), by: [] });
  return resolveTask(await readYamlFile(file, taskSchema), resolve(dirname(file)), trail, resolve(file));
}

/** The task that command-line arguments mean: a folder or task file, or else sources and their top module. */
export async function findTask(paths: string[], top?: string, trail?: TaskTrail): Promise<Task> {
  const [first = "."] = paths;
  const isTask = paths.length <= 1 && (/\.ya?ml$/i.test(first) || (isFolder(first) && taskFileIn(first)));
  if (top !== undefined && !taskSchema.shape.top.safeParse(top).success) {
    throw badInput(`"${printable(top)}" is not a module name.`, "Give the testbench's top module, such as --top tb.");
  }
  if (isTask) return { ...(await loadTask(first, trail)), ...(top && { top }) };
  if (top !== undefined) return taskOfSources(paths.length > 0 ? paths : ["."], top, trail);
  if (isFile(first)) throw badInput("Source files need a top module.", "Name it with --top, or give a task's folder.");
  if (paths.length > 1) throw badInput("One task is checked at a time.", "Give one folder.");
  if (!isFolder(first)) throw badInput(`${printable(first)} does not exist.`, "Check the path.");
  return loadTask(first, trail);
}

function taskFileIn(folder: string): string | undefined {
  const files = entriesOf(folder).filter((file) => /^task\.ya?ml$/i.test(basename(file)));
  if (files.length > 1) throw badInput(`There are two task files: ${files.join(" and ")}.`, "Keep one, or name one.");
  return files[0];
}

/** With no task file there is no agent, so nothing is editable. The file that has the top module is the testbench. */
function taskOfSources(paths: string[], top: string, trail?: TaskTrail): Task {
  const folder = resolve(paths.length === 1 && isFolder(paths[0] ?? "") ? (paths[0] ?? "") : ".");
  const declares = (file: string, what: string): boolean =>
    new RegExp(`\\b${what}`).test(
      readFileSync(file, "utf8").replace(/"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g, " "),
    );
  const packagesFirst = (files: string[]): string[] => [
    ...new Set([...files.filter((file) => declares(file, "package\\s")), ...files]),
  ];
  const named = paths.flatMap((path) =>
    isFolder(path) ? packagesFirst(entriesOf(path).filter((file) => /\.s?v$/i.test(file) && isFile(file))) : [path],
  );
  const { files, include, defines } = expandSources(resolve("."), named, "The command", [], trail);
  const topModule = `(module|program)\\s+(automatic\\s+)?${top.replaceAll("$", "\\$")}\\b`;
  const testbench = files.filter((file) => declares(file, topModule));
  if (testbench.length === 0) throw badInput(`No file declares the module "${top}".`, "Check --top and the files.");
  const design = files.filter((file) => !testbench.includes(file));
  trail?.named({ path: folder, by: [], isFolder: true });
  return resolveTask(taskSchema.parse({ top, design, testbench, include, defines, edit: [] }), folder);
}

function resolveTask({ format: _, ...typed }: TaskFile, folder: string, trail?: TaskTrail, taskFile?: string): Task {
  const [where, by] = taskFile ? [basename(taskFile), [taskFile]] : ["The command", []];
  const local = (paths: string[]): string[] => [...new Set(paths.map((path) => relative(folder, path) || "."))];
  const expand = (paths: string[]): ReturnType<typeof expandSources> => expandSources(folder, paths, where, by, trail);
  const folderAt = (typedFolder: string): string => {
    trail?.named({ path: typedPath(folder, typedFolder), by, isFolder: true });
    return typedPath(folder, typedFolder);
  };
  const roles = [expand(typed.design), expand(typed.testbench), expand(typed.assertions)];
  const [design = [], benchAndShared = [], assertions = []] = roles.map(({ files }) => local(files));
  // A testbench's file list often names the design too.
  const testbench = benchAndShared.filter((file) => !design.includes(file) && !assertions.includes(file));
  const refuse = (problem: string, remedy: string): Error => badInput(printable(`${where}: ${problem}`), remedy);

  if (testbench.length === 0) throw refuse("the testbench has no file of its own.", "List each file under one key.");
  const twice = design.find((file) => assertions.includes(file));
  if (twice) throw refuse(`${twice} is under both design and assertions.`, "List each file under one key.");
  const edit = typed.edit ? local(expand(typed.edit).files) : design;
  const foreign = [...design, ...testbench, ...assertions, ...edit].find((file) => NOT_VERILOG.test(file));
  if (foreign) throw refuse(`${foreign} is not Verilog.`, "Remove it. DPI code goes in a library in lab.yaml.");
  const include = local([...typed.include.map(folderAt), ...roles.flatMap((r) => r.include)]);
  const lost = include.find((path) => !isFolder(join(folder, path)));
  if (lost) throw refuse(`the include folder ${lost} does not exist.`, "Check the path.");

  folderAt(".");
  const colon = typed.finish?.lastIndexOf(":") ?? 0;
  const finishFile = typed.finish && local(expand([typed.finish.slice(0, colon).trim()]).files)[0];
  const isDataFolder = (path: string): boolean => isFolder(typedPath(folder, path));
  return {
    ...typed,
    folder,
    design,
    testbench,
    assertions,
    edit,
    include,
    data: local(typed.data.flatMap((path) => (isDataFolder(path) ? [folderAt(path)] : expand([path]).files))),
    defines: [...roles.flatMap(({ defines }) => defines), ...typed.defines],
    plusargs: typed.plusargs.map((arg) => (arg.startsWith("+") ? arg : `+${arg}`)),
    finish: finishFile ? { file: finishFile, line: Number(typed.finish?.slice(colon + 1)) } : undefined,
  };
}
