import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { readText } from "../../../../shared/system/files.ts";
import { entriesOf, isFile, isFolder } from "../../../../shared/task/paths.ts";
import { withTopNamed } from "./modules.ts";
import { problemFrom, type SuiteEntry, type SuiteTask } from "./suite.ts";

const PROMPT = "_prompt.txt";

/** The problems of VerilogEval 2 in one of its datasets. The repository's root means spec-to-rtl. */
export function findVerilogEval(path: string): SuiteEntry[] {
  const folder = [join(path, "dataset_spec-to-rtl")].find(isFolder) ?? path;
  const stems = entriesOf(folder).flatMap((file) => (file.endsWith(PROMPT) ? file.slice(0, -PROMPT.length) : []));
  if (!stems.some((stem) => isFile(`${stem}_test.sv`))) return [];
  return stems.map((stem) => ({ name: basename(stem), read: () => readProblem(stem) }));
}

async function readProblem(stem: string): Promise<SuiteTask> {
  const reference = await readFile(`${stem}_ref.sv`);
  return problemFrom(basename(stem), {
    folder: stem,
    goal: await readText(stem + PROMPT),
    top: "tb",
    design: "TopModule.sv",
    pass: "/^Mismatches: 0 in [1-9]\\d* samples/",
    // The problem's own name would be a hint.
    testbench: new Map([
      ["test.sv", await readFile(`${stem}_test.sv`)],
      ["ref.sv", reference],
    ]),
    // Its testbenches mark a don't-care with x, which Verilator lacks.
    reference: { design: withTopNamed(reference, "TopModule"), simulators: ["icarus"] },
  });
}
