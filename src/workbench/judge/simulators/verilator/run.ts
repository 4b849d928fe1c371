import { join } from "node:path";
import { type Diagnostic, isError } from "../../../../shared/check/result.ts";
import { argumentsOf } from "../../../../shared/task/tool-flags.ts";
import type { JudgeJob } from "../../job.ts";
import { isMisspelt } from "../../rules/misspelt-net.ts";
import { type ProcessResult, runTool } from "../../run/confined.ts";
import { whileReporting } from "../../slow-step.ts";
import { placeIn, type Unit } from "../../source/unit.ts";
import { Memory } from "../memory.ts";
import { type Texts, timescaleOf, withFailure, writeTexts } from "../simulator.ts";
import { foldUnmeasured, readVerilatorMessages } from "./messages.ts";
import { findToolchain } from "./toolchain.ts";
import { configLines } from "./waiver-files.ts";

/** One call of Verilator, with all that it reads. */
export class VerilatorCall {
  private readonly args: string[];
  private readonly config: string[];

  constructor(
    private readonly job: JudgeJob,
    private readonly unit: Unit,
    private readonly texts: Texts,
    args: string[],
    config: string[] = [],
  ) {
    const { task } = job.snapshot;
    const timescale = timescaleOf(task);
    this.config = [...configLines(job.snapshot, unit), ...config];
    this.args = [
      ...["--timing", "--assert", "-Wno-fatal", "--prefix", "Vsim", "--Mdir", "out", "--top", task.top],
      ...(timescale ? ["--timescale", timescale] : []),
      ...argumentsOf(task.flags.verilator),
      ...args,
    ];
  }

  /** The place for what comes of this call. `more` is whatever else that depends on. */
  async memory<Value>(...more: string[]): Promise<Memory<Value>> {
    const { stamp } = await findToolchain(this.job);
    return new Memory(stamp, JSON.stringify([this.args, this.config, more]), ...[...this.texts].flat());
  }

  /** `out` is where it wrote. `config` must follow from the texts and from what `memory` is given. */
  async run(doing: string, config: string[] = []): Promise<{ out: string; result: ProcessResult }> {
    const lines = [...this.config, ...config];
    const first: [string, string][] =
      lines.length > 0 ? [["airlab.vlt", ["`verilator_config", ...lines, ""].join("\n")]] : [];
    const texts = new Map([...first, ...this.texts]);
    const cwd = writeTexts(this.job, texts);
    // Verilator recurses deeply; its own wrapper, which takes longer to start than a lint to run, lifts this limit too.
    const command = [
      "sh",
      "-c",
      'ulimit -s "$(ulimit -Hs)"; exec verilator_bin "$@"',
      "sh",
      ...this.args,
      ...texts.keys(),
    ];
    const result = await whileReporting(this.job, () => doing, runTool(command, { cwd, signal: this.job.signal }));
    return { out: join(cwd, "out"), result };
  }

  diagnose(result: ProcessResult): Diagnostic[] {
    const diagnostics = readVerilatorMessages(result.errors, (text) => placeIn(this.unit, text)).map(
      (found): Diagnostic => {
        if (found.code !== "implicit-net" || !isMisspelt(this.unit, found)) return found;
        return { ...found, severity: "error", hint: found.hint ?? "Declare it, or correct its name." };
      },
    );
    const own = diagnostics.filter((found) => isError(found) || !found.file?.startsWith("/"));
    const isUnmeasured = ({ code }: Diagnostic): boolean => code === "not-measured";
    return withFailure("verilator", result, [
      ...own.filter((found) => !isUnmeasured(found)),
      ...(this.job.coverage === "all" ? foldUnmeasured(own.filter(isUnmeasured)) : []),
    ]);
  }
}
