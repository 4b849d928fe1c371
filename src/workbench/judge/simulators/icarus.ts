import { join } from "node:path";
import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import { argumentsOf } from "../../../shared/task/tool-flags.ts";
import { plainTexts } from "../instrument/dumps.ts";
import type { JudgeJob } from "../job.ts";
import { runTool } from "../run/confined.ts";
import type { RunMessage } from "../run/transcript.ts";
import { originOf, PART_PLACE, placeIn, placeOf, type Unit } from "../source/unit.ts";
import { type Simulator, type Texts, timescaleOf, withFailure, writeTexts } from "./simulator.ts";
import { hasUvmDpi } from "./verilator/foreign.ts";

const CODES: [RegExp, string][] = [
  [/^sorry|not (currently |yet )?(supported|implemented)|internal error/i, "unsupported"],
  [/syntax error/, "syntax"],
  [/Unknown module type/, "unknown-module"],
  [/is not a port of/, "unknown-port"],
  [/implicit definition/, "implicit-net"],
  [/already (been )?declared/, "duplicate"],
  [/Unable to (bind|find)|Could not find|unknown task|No function named/, "unknown-name"],
];
/** Remarks on how Icarus will simulate something, which it goes on to do. */
const REMARK =
  /^vvp\.tgt sorry|constant selects in always_\*|^\s*:|^\s+\.\.\.|cannot be synthesized|wait expression is constant/;

function readIcarusMessages(unit: Unit, text: string, failed: boolean): Diagnostic[] {
  return text.split("\n").flatMap((line): Diagnostic[] => {
    const top = /Unable to find the root module (".*?")/.exec(line)?.[1];
    if (top) return [finding("unknown-module", `No file declares the top module ${top}.`, { tool: "icarus" })];
    const place = PART_PLACE.exec(line);
    const said = place?.index === 0 ? line.slice(place[0].length + 2) : undefined;
    if (said === undefined || REMARK.test(said)) return [];
    const code = CODES.find(([pattern]) => pattern.test(said))?.[1] ?? "elaboration";
    const named = /[`'"](\w+)['"]|type: (\w+)/.exec(said);
    const word = named?.[1] ?? named?.[2];
    return [
      {
        // "sorry" with exit code 0 means that a construct was dropped.
        severity: /^sorry/.test(said) || (failed && !/^warning/i.test(said)) ? "error" : "warning",
        code,
        ...placeIn(unit, line, word ? new RegExp(`^${word}$`) : undefined),
        message: said.replace(/^(error|warning|sorry): /i, ""),
        tool: "icarus",
        confidence: code === "syntax" ? "medium" : "high",
      },
    ];
  });
}

function readIcarusLine(line: string): RunMessage | undefined {
  // Icarus finds out that it lacks a system task only when it loads the program.
  const [, at, missing] = /^(airlab_part\d+\.sv:\d+): Error: (System task.* is not defined)/.exec(line) ?? [];
  if (missing) return { severity: "error", code: "unsupported", message: `${missing} in Icarus.`, place: at };
  const [, level, place, text = ""] = /(ERROR|FATAL|WARNING|Error): (airlab_part\d+\.sv:\d+): ?(.*)/.exec(line) ?? [];
  if (!level) return undefined;
  const about = (severity: RunMessage["severity"], code: string): RunMessage => ({
    severity,
    code,
    message: text,
    place,
  });
  if (text.startsWith("$readmem")) {
    return /Not enough words|Standard inconsistency/.test(text)
      ? about("warning", "memory-short")
      : about("error", "memory-file");
  }
  // Icarus says this whenever the selector is x, as it is before a reset.
  if (text.startsWith("value is unhandled for priority or unique")) return undefined;
  if (level === "WARNING") return about("warning", "sim-warning");
  if (level === "FATAL") return about("error", "sim-fatal");
  return text ? about("error", "sim-error") : { ...about("error", "assertion-failed"), message: "A check failed." };
}

/**
 * The testbench's `timescale, for what is compiled before it. Verilator lends it too; Icarus would count such a
 * design's delays in seconds.
 */
export function benchTimescale({ parts }: Unit): string | undefined {
  for (const part of parts) {
    const token = part.tokens.find((each) => each.text === "`timescale" && originOf(part, each).role === "testbench");
    const scale =
      token && /^10*[munpf]?s\/10*[munpf]?s/.exec(part.text.slice(token.end, token.end + 80).replace(/\s/g, ""));
    if (scale) return scale[0];
  }
  return undefined;
}

async function iverilog(
  job: JudgeJob,
  unit: Unit,
  texts: Texts,
  args: string[],
): Promise<{ cwd: string; diagnostics: Diagnostic[] }> {
  const { task } = job.snapshot;
  const timescale = timescaleOf(task) ?? benchTimescale(unit);
  const cwd = writeTexts(job, new Map([...texts, ["options.f", timescale ? `+timescale+${timescale}\n` : ""]]));
  const command = [
    "iverilog",
    "-g2012",
    ...argumentsOf(task.flags.icarus),
    "-f",
    "options.f",
    "-s",
    task.top,
    ...args,
    ...texts.keys(),
  ];
  const result = await runTool(command, { cwd, signal: job.signal });
  const diagnostics = readIcarusMessages(unit, result.errors + result.output, result.exitCode !== 0);
  return { cwd, diagnostics: withFailure("icarus", result, diagnostics) };
}

export const icarus: Simulator<"icarus"> = {
  name: "icarus",
  program: "iverilog",
  dialect: ["__ICARUS__=1"],
  fourState: true,
  readLine: readIcarusLine,
  declines: (job) => (hasUvmDpi(job) ? "Icarus cannot run UVM." : undefined),
  lint: async (job, unit) => (await iverilog(job, unit, plainTexts(unit), ["-t", "null"])).diagnostics,

  lacks(job, unit) {
    if (job.snapshot.task.assertions.length > 0) {
      return [finding("unsupported", "Icarus cannot grade assertions.", { tool: "icarus" })];
    }
    for (const part of unit.parts) {
      const token = part.tokens.find(({ text }) => /^(property|bind|randomize|covergroup|"DPI(-C)?")$/.test(text));
      const what = token?.text === "property" ? "concurrent assertions" : token?.text;
      if (token)
        return [
          finding("unsupported", `Icarus does not have ${what}.`, { ...placeOf(unit, part, token), tool: "icarus" }),
        ];
    }
    return [];
  },

  async compile(job, unit, texts, purpose) {
    const { cwd, diagnostics } = await iverilog(job, unit, texts, ["-o", "simulation.vvp"]);
    const format = purpose === "vcd" || purpose === "fst" ? `-${purpose}` : "-none";
    return {
      diagnostics,
      command: () => [
        "vvp",
        "-n",
        ...(job.cocotb ? ["-m", job.cocotb.icarus] : []),
        join(cwd, "simulation.vvp"),
        format,
      ],
    };
  },
};
