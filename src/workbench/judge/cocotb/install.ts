import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { AirlabError, badInput } from "../../../shared/error.ts";
import { IMAGE } from "../../../shared/policy/image.ts";
import { HAS_COCOTB_TESTS } from "../../../shared/task/kinds.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { printable } from "../../../shared/text/printable.ts";
import { runTool } from "../run/confined.ts";
import type { Conditions } from "../simulators/simulator.ts";

const install = z.object({
  /** Before version 2, which renamed its variables. */
  isOld: z.boolean(),
  env: z.record(z.string(), z.string()),
  /** Its library for each simulator, and its main() for Verilator. */
  icarus: z.string(),
  verilator: z.string(),
  main: z.string(),
});
export type CocotbInstall = z.output<typeof install>;

export async function findCocotb(cwd: string): Promise<CocotbInstall> {
  const { exitCode, output, errors } = await runTool(["python3", "-I", join(IMAGE.share, "find_cocotb.py")], { cwd });
  if (exitCode !== 0)
    throw new AirlabError(`The lab's cocotb does not load: ${errors.slice(-500)}`, "Use cocotb 1.9 or later.");
  if (output.trim() === "null") throw badInput("The lab has no cocotb.", "Run `airlab lock`, and then `airlab setup`.");
  return install.parse(JSON.parse(output));
}

/** The variables for one run. `copyOf` gives the place of a task's file in that run. */
export function cocotbEnv(
  { isOld, env }: CocotbInstall,
  { task, files }: TaskSnapshot,
  run: Conditions & { results: string; isVerilator: boolean; copyOf(path: string): string },
): Record<string, string> {
  // cocotb 2.0 refuses a module with no test, and a wildcard lists the helpers too.
  const withTests = task.cocotb.filter((file) => HAS_COCOTB_TESTS.test(`${files.get(file)}`));
  const modules = (withTests.length > 0 ? withTests : task.cocotb).map((file) => {
    let [name, root] = [basename(file).replace(/\.py$/i, ""), dirname(file)];
    for (; files.has(join(root, "__init__.py")); root = join(root, ".."))
      name = `${basename(resolve(task.folder, root))}.${name}`;
    return { file, name, root };
  });
  const twin = modules.find(({ name }, at) => modules.findIndex((other) => other.name === name) < at);
  if (twin)
    throw badInput(
      printable(`Two test modules are named ${twin.name}, and Python would load only one.`),
      "Give each a task.",
    );
  const folders = [...modules.map(({ root }) => root), ...task.cocotb.map(dirname), ".", ...task.include];
  const [names, prefix] = [modules.map(({ name }) => name).join(), isOld ? "" : "COCOTB_"];
  return {
    ...env,
    [isOld ? "MODULE" : "COCOTB_TEST_MODULES"]: names,
    [`${prefix}TOPLEVEL`]: task.top,
    [`${prefix}RANDOM_SEED`]: `${run.seed}`,
    TOPLEVEL_LANG: "verilog",
    COCOTB_RESULTS_FILE: run.results,
    COCOTB_TRUST_INERTIAL_WRITES: run.isVerilator ? "1" : "0",
    COCOTB_ANSI_OUTPUT: "0",
    PYTHONPATH: [...new Set(folders)].map(run.copyOf).join(":"),
    PYTHONUNBUFFERED: "1",
    PYTHONUTF8: "1",
    PYTHONNOUSERSITE: "1",
    PYTHONHASHSEED: `${run.seed}`,
  };
}
