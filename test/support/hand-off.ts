import { join } from "node:path";
import { expect } from "vitest";
import { $ } from "zx";
import { airlab } from "./cli.ts";
import { folderWith } from "./folders.ts";
import { condaTools } from "./tools.ts";

/** Their bin folder. */
export const plainSimulators = () => condaTools("verilator=5.052", "iverilog=13", "z3-solver", "ccache");

/** Emits a task, and gives the means to run it on this machine, with the programs in `bins`, and to judge that. */
export async function handOff(task, bins, flags = []) {
  const folder = join(folderWith({}, "引継ぎ "), "out");
  const emitted = await airlab(["check", task, "--emit", folder, "--json", ...flags]);
  const env = { ...process.env, PATH: [...bins, process.env.PATH].join(":") };
  const script = (name, more = {}) =>
    $({ env: { ...env, ...more }, quiet: true, nothrow: true })`sh ${join(folder, "run.sh")} ${name}`;
  return {
    folder,
    emitted,
    script,
    async run(name, more) {
      const { exitCode, stderr } = await script(name, more);
      expect(exitCode, stderr).toBe(0);
    },
    judge: (more = [], from = folder) => airlab(["check", task, "--results", from, "--json", ...more]),
  };
}
