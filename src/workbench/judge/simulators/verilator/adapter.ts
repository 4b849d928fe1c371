import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Diagnostic, isError } from "../../../../shared/check/result.ts";
import { plainTexts } from "../../instrument/dumps.ts";
import type { JudgeJob } from "../../job.ts";
import { isMisspelt } from "../../rules/misspelt-net.ts";
import { runTool } from "../../run/confined.ts";
import type { ElaboratedTree } from "../../source/tree.ts";
import { placeIn, type Unit } from "../../source/unit.ts";
import { type Simulator, type Texts, withFailure, writeTexts } from "../simulator.ts";
import { buildModel } from "./build.ts";
import { readVerilatorLine, readVerilatorMessages } from "./messages.ts";
import { missedShapes } from "./missed-shapes.ts";
import { CompilerFailure } from "./toolchain.ts";

const POWERUP = { unknown: 0, zero: 0, one: 1, random: 2 };

async function verilate(
  job: JudgeJob,
  unit: Unit,
  texts: Texts,
  args: string[],
): Promise<{ out: string; diagnostics: Diagnostic[] }> {
  const cwd = writeTexts(job, texts);
  const common = [
    "--timing",
    "--assert",
    "-Wno-fatal",
    "--prefix",
    "Vsim",
    "--Mdir",
    "out",
    "--top",
    job.snapshot.task.top,
  ];
  // Verilator recurses deeply; its own wrapper, which takes longer to start than a lint to run, lifts this limit too.
  const command = [
    "sh",
    "-c",
    'ulimit -s "$(ulimit -Hs)"; exec verilator_bin "$@"',
    "sh",
    ...common,
    ...args,
    ...texts.keys(),
  ];
  const result = await runTool(command, { cwd, signal: job.signal });

  const diagnostics = readVerilatorMessages(result.errors, (text) => placeIn(unit, text)).map((found): Diagnostic => {
    if (found.code !== "implicit-net" || !isMisspelt(unit, found)) return found;
    return { ...found, severity: "error", hint: found.hint ?? "Declare it, or correct its name." };
  });
  const shown = diagnostics.filter((found) => isError(found) || !found.file?.startsWith("/"));
  return { out: join(cwd, "out"), diagnostics: withFailure("verilator", result, shown) };
}

type Elaborated = { diagnostics: Diagnostic[]; readTree(): ElaboratedTree };
const elaborated = new WeakMap<Unit, Promise<Elaborated>>();

/** Lints a unit, once. If that finds no error, its tree shows what each name refers to. */
export function elaborate(job: JudgeJob, unit: Unit): Promise<Elaborated> {
  const made =
    elaborated.get(unit) ??
    verilate(job, unit, plainTexts(unit), ["--json-only", "--no-json-edit-nums"]).then(({ out, diagnostics }) => {
      const read = (name: string): ElaboratedTree["root"] & Pick<ElaboratedTree, "files"> =>
        JSON.parse(readFileSync(join(out, name), "utf8"));
      return {
        diagnostics,
        readTree: () => ({ root: read("Vsim.tree.json"), files: read("Vsim.tree.meta.json").files }),
      };
    });
  elaborated.set(unit, made);
  return made;
}

export const verilator: Simulator = {
  name: "verilator",
  program: "verilator_bin",
  dialect: ["VERILATOR=1", "verilator=1", "verilator3=1", "VERILATOR_TIMING=1"],
  fourState: false,
  lacks: (_, unit) => missedShapes(unit),
  lint: async (job, unit) => (await elaborate(job, unit)).diagnostics,
  readLine: readVerilatorLine,

  async compile(job, unit, texts, purpose) {
    const { task } = job.snapshot;
    const { out, diagnostics } = await verilate(job, unit, texts, [
      ...["--cc", "--main", "--x-initial", "unique", "--output-groups", "0"],
      ...(task.assertions.length > 0 ? ["--coverage-user"] : []),
      ...(job.libraries.some(({ dpi }) => dpi.length > 0) ? ["--vpi"] : []),
      ...(purpose === "first-edges" ? ["--x-initial-edge"] : []),
      ...(purpose === "waves" ? ["--trace-vcd"] : []),
    ]);
    let program = "";
    try {
      if (!diagnostics.some(isError)) program = await buildModel(job, out, purpose === "mutant");
    } catch (error) {
      if (!(error instanceof CompilerFailure)) throw error;
      diagnostics.push(...withFailure("verilator", error.result, []));
    }
    return {
      diagnostics,
      command: ({ seed, powerup }) => [
        program,
        ...["+verilator+quiet", "+verilator+error+limit+2000000000"],
        ...[`+verilator+seed+${seed}`, `+verilator+rand+reset+${POWERUP[powerup]}`],
        ...task.plusargs,
      ],
    };
  },
};
