import { realpathSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Document, visit } from "yaml";
import { badInput } from "../../../shared/error.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { HAS_COCOTB_TESTS } from "../../../shared/task/kinds.ts";
import { taskFileIn } from "../../../shared/task/load.ts";
import { isFolder } from "../../../shared/task/paths.ts";
import { printable } from "../../../shared/text/printable.ts";
import { some } from "../../../shared/text/some.ts";
import { suggest } from "../../../shared/text/suggest.ts";
import { cocotbBench, type FoundBench, findBenches } from "./benches.ts";
import { draftTask } from "./draft.ts";
import { nearest, Project } from "./project.ts";

export interface TaskInitOptions {
  top?: string;
  /** Further folders in which to look for modules and headers. */
  sources?: string[];
  /** The task file's name in the folder. */
  name?: string;
}

export interface FirstTask {
  file: string;
  top: string;
  /** The tops of the other testbenches. */
  others: string[];
  text: string;
}

const SHOWN = 20;

/** Looks at a project, and writes a task for its likeliest testbench. It replaces no file. */
export function initTask(path: string, { top, sources = [], name }: TaskInitOptions = {}): FirstTask {
  const lost = [path, ...sources].find((each) => !isFolder(each));
  if (lost !== undefined) throw badInput(`${printable(lost)} is not a folder.`, "Check the path.");
  if (name !== undefined && !/^[^/\\]+\.ya?ml$/i.test(name))
    throw badInput(
      `"${printable(name)}" is no name for a task file.`,
      "Give a name with no folder, such as fifo.yaml.",
    );
  const file = (name === undefined && taskFileIn(resolve(path))) || join(resolve(path), name ?? "task.yaml");

  const project = new Project(
    realpathSync(path),
    sources.map((each) => realpathSync(each)),
  );
  const benches = findBenches(project);
  const bench = top === undefined ? benches[0] : benchNamed(project, benches, top);
  if (!bench) {
    const remedy = "A testbench is a module with no ports, or a file of cocotb tests. Name its top module with --top.";
    throw badInput(`There is no testbench in ${printable(project.folder)}.`, remedy);
  }
  const others = [...new Set(benches.map((each) => each.top))].filter((each) => each !== bench.top);
  const { keys, remarks } = draftTask(project, bench);
  if (top === undefined && others.length > 0)
    remarks.push(`For another testbench, give --top: ${some(others, SHOWN)}.`);

  const text = format(keys, remarks);
  try {
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    throw badInput(`${printable(file)} exists.`, "Remove it, or give the new task another name with --name.");
  }
  return { file, top: bench.top, others, text };
}

function benchNamed(project: Project, benches: FoundBench[], top: string): FoundBench {
  const found = benches.find((bench) => bench.top === top);
  if (found) return found;
  const file = nearest(project.declaring(top), project.folder);
  if (!file) {
    const remedy =
      benches.length > 0
        ? suggest(
            top,
            benches.slice(0, 50).map((bench) => bench.top),
          )
        : "Check --top.";
    throw badInput(`No file declares the module "${printable(top)}".`, printable(remedy));
  }
  if (!project.outline(file).declares.some(({ name, hasPorts }) => name === top && hasPorts)) return { top, file };
  const tests = project
    .named(/\.py$/)
    .filter((each) => isInside(project.folder, each) && HAS_COCOTB_TESTS.test(project.text(each)));
  const bench = tests.length === 1 ? cocotbBench(project, tests[0] ?? "", top) : undefined;
  if (bench) return bench;
  throw badInput(
    `${top} has ports, and airlab finds no testbench that drives them.`,
    "Name the testbench's module, or give the folder of its cocotb tests.",
  );
}

function format(keys: Record<string, unknown>, remarks: string[]): string {
  // Numbers reach the schema as they were typed, so they need no quotes.
  const document = new Document(keys, { schema: "core" });
  visit(document, {
    Seq(_, node) {
      node.flow = node.items.length <= 1;
    },
    Scalar(_, node) {
      if (typeof node.value === "string" && /^(0|[1-9]\d{0,8})$/.test(node.value)) node.value = Number(node.value);
    },
  });
  const comments = remarks.map((remark) => `# ${printable(remark)}\n`).join("");
  return comments + document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}
