import { readFile } from "node:fs/promises";
import { basename, dirname, join, normalize } from "node:path";
import { badInput } from "../../../../shared/error.ts";
import { readText } from "../../../../shared/system/files.ts";
import { entriesOf, isFile } from "../../../../shared/task/paths.ts";
import { stringsIn, topModuleOf, withTopNamed } from "./modules.ts";
import { type LeftOut, problemFrom, type SuiteTask } from "./suite.ts";

const TESTBENCH = "testbench.v";
const REFERENCE = /^verified_.*\.s?v$/i;

export const isRtllmPrompt = (file: string): boolean => basename(file) === "design_description.txt";

/** The design in the folder of one of RTLLM's descriptions. */
export async function readRtllm(name: string, prompt: string): Promise<SuiteTask | LeftOut> {
  const folder = dirname(prompt);
  const goal = await readText(prompt);
  const testbench = await readFile(join(folder, TESTBENCH));
  const top = topModuleOf(testbench.toString());
  if (!top) throw badInput(`${TESTBENCH} declares no module.`, "Copy the suite again.");
  const files = entriesOf(folder).filter(isFile);
  const reference = files.find((file) => REFERENCE.test(basename(file)));
  if (!reference) return { name, reason: "it has no verified_*.v to show that it can pass" };

  // The name that the model is told, so that a description that misnames the module fails with its reference too.
  const [, module = basename(folder).replace(/\W/g, "_")] = /Module name\s*[:：]\s*([A-Z_]\w*)/i.exec(goal) ?? [];
  const design = `${module === "testbench" ? "design" : module}.v`;
  const named = stringsIn(testbench.toString()).map((text) => normalize(text));
  const data = new Map<string, Buffer>();
  for (const file of files) {
    const own = basename(file);
    if (named.includes(own) && !REFERENCE.test(own) && own !== design) data.set(own, await readFile(file));
  }
  return problemFrom(name, {
    folder,
    goal,
    top,
    design,
    pass: "Your Design Passed",
    testbench: new Map([[TESTBENCH, testbench]]),
    data,
    reference: { design: withTopNamed(await readFile(reference), module), simulators: ["icarus", "verilator"] },
  });
}
