import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Diagnostic, isError } from "../../../../shared/check/result.ts";
import { isFile } from "../../../../shared/task/paths.ts";
import { designOnly } from "../../coverage/points.ts";
import { plainTexts } from "../../instrument/dumps.ts";
import type { JudgeJob } from "../../job.ts";
import type { ProcessResult } from "../../run/confined.ts";
import type { ElaboratedTree } from "../../source/tree.ts";
import type { Unit } from "../../source/unit.ts";
import { isCached } from "../memory.ts";
import { type CompilePurpose, type Simulator, type Texts, withFailure } from "../simulator.ts";
import { backdoorLines } from "./backdoor.ts";
import { compileModel, link, type Model } from "./build.ts";
import { foreignObjects, hasUvmDpi, NeedsHeader, readCompilerMessages } from "./foreign.ts";
import { readVerilatorLine } from "./messages.ts";
import { missedShapes } from "./missed-shapes.ts";
import { VerilatorCall } from "./run.ts";
import { CompilerFailure } from "./toolchain.ts";

const POWERUP = { unknown: 0, zero: 0, one: 1, random: 2 };

type Elaborated = { diagnostics: Diagnostic[]; call: VerilatorCall; readTree(): Promise<ElaboratedTree> };
const elaborated = new WeakMap<Unit, Promise<Elaborated>>();

/** Lints a unit, once. If that finds no error, its tree shows what each name refers to. */
export function elaborate(job: JudgeJob, unit: Unit): Promise<Elaborated> {
  if (!elaborated.has(unit)) elaborated.set(unit, lint(job, unit));
  return elaborated.get(unit) as Promise<Elaborated>;
}

async function lint(job: JudgeJob, unit: Unit): Promise<Elaborated> {
  const call = new VerilatorCall(job, unit, plainTexts(unit), ["--json-only", "--no-json-edit-nums"]);
  let ran: ReturnType<VerilatorCall["run"]> | undefined;
  const run = (): ReturnType<VerilatorCall["run"]> => (ran ??= call.run("Verilator is reading the sources"));
  const memory = await call.memory<ProcessResult>();
  const result = memory.recall() ?? (await run()).result;
  if (ran && result.exitCode === 0) memory.keep(result);
  return {
    call,
    diagnostics: call.diagnose(result),
    async readTree() {
      const { out } = await run();
      const read = (name: string): ElaboratedTree["root"] & Pick<ElaboratedTree, "files"> =>
        JSON.parse(readFileSync(join(out, name), "utf8"));
      return { root: read("Vsim.tree.json"), files: read("Vsim.tree.meta.json").files };
    },
  };
}

/** The lines of Verilator's configuration that open what UVM's back door may reach. */
export async function backdoorOf(job: JudgeJob, unit: Unit): Promise<string[]> {
  return hasUvmDpi(job) ? backdoorLines(unit, (await elaborate(job, unit)).readTree) : [];
}

/** The program, if there is one. Verilator runs only if its input is new, and the C goes first: an error there ends it. */
async function build(
  job: JudgeJob,
  unit: Unit,
  texts: Texts,
  purpose: CompilePurpose,
  said: Diagnostic[],
): Promise<string> {
  const { task } = job.snapshot;
  const { cocotb } = job;
  const early = await foreignObjects(job).catch((error) =>
    error instanceof NeedsHeader ? undefined : Promise.reject(error),
  );
  const needsVpi = cocotb || hasUvmDpi(job) || job.libraries.some(({ dpi }) => dpi.length > 0) || usesVpi(job);
  // A mutant counts only so that it shares the check's objects.
  const counted = purpose === "check" || purpose === "mutant" ? job.coverage : undefined;
  const args = [
    ...["--cc", cocotb ? "--public-flat-rw" : "--main", "--x-initial", "unique", "--output-groups", "0"],
    ...(counted ? ["--coverage-line"] : []),
    ...(counted === "all" ? ["--coverage-toggle"] : []),
    // A `cover` may have an action, so a run that is repeated for its waves needs them too.
    ...(task.assertions.length > 0 || job.coverage === "all" ? ["--coverage-user"] : []),
    ...(needsVpi ? ["--vpi"] : []),
    ...(purpose === "first-edges" ? ["--x-initial-edge"] : []),
    ...(purpose === "vcd" || purpose === "fst" ? [`--trace-${purpose}`] : []),
  ];
  const call = new VerilatorCall(job, unit, texts, args, counted ? designOnly(unit) : []);
  const main = cocotb ? readFileSync(cocotb.main, "utf8").replace(/\bVtop\b/g, "Vsim") : "";
  const memory = await call.memory<{ result: ProcessResult; header: string; model: Model }>(
    main,
    `${task.optimize} ${hasUvmDpi(job)}`,
  );
  const finish = async (model: Model, foreign: string[]): Promise<string> => {
    const python = cocotb ? [cocotb.verilator, `-Wl,-rpath,${dirname(cocotb.verilator)}`] : [];
    return link(
      job,
      model,
      [...foreign, ...python, ...(purpose === "fst" ? ["-llz4", "-lz"] : [])],
      purpose === "mutant",
    );
  };

  const known = memory.recall();
  if (known?.model.objects.every(isCached)) {
    said.push(...call.diagnose(known.result));
    return finish(known.model, early ?? (await foreignObjects(job, known.header)));
  }
  const { out, result } = await call.run("Verilator is writing C++", await backdoorOf(job, unit));
  said.push(...call.diagnose(result));
  if (said.some(isError)) return "";
  const header = isFile(join(out, "Vsim__Dpi.h")) ? readFileSync(join(out, "Vsim__Dpi.h"), "utf8") : "";
  const foreign = early ?? (await foreignObjects(job, header));
  if (main) writeFileSync(join(out, "Vsim__main.cpp"), `${counted ? "#define VM_COVERAGE 1\n" : ""}${main}`);
  const model = await compileModel(job, out, purpose === "mutant");
  if (purpose !== "mutant") memory.keep({ result, header, model });
  return finish(model, foreign);
}

const usesVpi = ({ snapshot: { task, files } }: JudgeJob): boolean =>
  task.dpi.some((file) => /\bvpi_\w+\s*\(/.test(`${files.get(file)}`));

export const verilator: Simulator<"verilator"> = {
  name: "verilator",
  program: "verilator_bin",
  dialect: ["VERILATOR=1", "verilator=1", "verilator3=1", "VERILATOR_TIMING=1"],
  fourState: false,
  lacks: (_, unit) => missedShapes(unit),
  lint: async (job, unit) => (await elaborate(job, unit)).diagnostics,
  readLine: readVerilatorLine,

  async compile(job, unit, texts, purpose) {
    const diagnostics: Diagnostic[] = [];
    const program = await build(job, unit, texts, purpose, diagnostics).catch((error) => {
      if (!(error instanceof CompilerFailure)) throw error;
      diagnostics.push(...withFailure("verilator", error.result, readCompilerMessages(error.result.errors)));
      return "";
    });
    return {
      diagnostics,
      command: ({ seed, powerup }, counts) => [
        program,
        ...["+verilator+quiet", "+verilator+error+limit+2000000000"],
        ...[`+verilator+seed+${seed}`, `+verilator+rand+reset+${POWERUP[powerup]}`],
        `+verilator+coverage+file+${counts}`,
      ],
    };
  },
};
