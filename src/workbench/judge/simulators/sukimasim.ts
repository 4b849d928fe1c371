import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Diagnostic } from "../../../shared/check/result.ts";
import { plainTexts } from "../instrument/dumps.ts";
import type { JudgeJob } from "../job.ts";
import { runTool } from "../run/confined.ts";
import type { RunMessage } from "../run/transcript.ts";
import { PART_PLACE, placeIn, type Unit } from "../source/unit.ts";
import { type Simulator, type Texts, withFailure, writeTexts } from "./simulator.ts";

// Written from sukimasim's public interface, and not yet run against the real program.

function commandFor(job: JudgeJob, given: Texts): string[] {
  const { timescale } = job.snapshot.task;
  const texts = timescale ? new Map([["airlab_timescale.sv", `\`timescale ${timescale}\n`], ...given]) : given;
  const folder = writeTexts(job, texts);
  const usesUvm = [...texts.values()].some((text) => /\buvm_pkg\b/.test(text));
  const files = [...texts.keys()].map((name) => join(folder, name));
  return ["sukimasim", ...files, "-top", job.snapshot.task.top, "-assert", ...(usesUvm ? ["--enable-uvm"] : [])];
}

function readSukimasimMessages(unit: Unit, text: string): Diagnostic[] {
  return stripVTControlCharacters(text)
    .split("\n")
    .flatMap((line): Diagnostic[] => {
      const [, tag, level, message = ""] =
        /(?:^\[(ERROR|FATAL|WARNING|LINT)\]|:\d+: (error|warning):) (.*)/.exec(line) ?? [];
      if (!tag && !level) return [];
      const isFatal = /^(ERROR|FATAL|error)$/.test(tag ?? level ?? "") || /^Error/.test(message);
      const code = /unsupported|not (yet )?(supported|implemented)/i.test(message) ? "unsupported" : "elaboration";
      const severity = isFatal ? "error" : "warning";
      return [{ severity, code, ...placeIn(unit, line), message, tool: "sukimasim", confidence: "medium" }];
    });
}

/** Its messages cannot be told from a testbench's, so any line of their form counts. */
function readSukimasimLine(line: string): RunMessage | undefined {
  const [, tag, message = ""] = /\[(ERROR|FATAL|TIMEOUT|WARNING)\] (.*)/.exec(stripVTControlCharacters(line)) ?? [];
  if (!tag) return undefined;
  const about = { message, place: PART_PLACE.exec(line)?.[0] };
  if (/readmem/i.test(message)) return { ...about, severity: "error", code: "memory-file" };
  if (/randomiz.*fail/i.test(message)) return { ...about, severity: "error", code: "randomize-failed" };
  if (tag !== "WARNING") return { ...about, severity: "error", code: tag === "ERROR" ? "sim-error" : "sim-fatal" };
  return { ...about, severity: "warning", code: message.startsWith("PITFALL") ? "lint-pitfall" : "sim-warning" };
}

export const sukimasim: Simulator = {
  name: "sukimasim",
  program: "sukimasim",
  dialect: ["SUKIMASIM=1"],
  fourState: true,
  ownText: /^\W*(\d*m)?TEST PASSED\W*(0m)?$/,
  declines: ({ snapshot: { task } }) =>
    task.dpi.length + task.cocotb.length > 0 ? "airlab knows no way to give it C or cocotb." : undefined,
  lacks: () => [],
  readLine: readSukimasimLine,

  async lint(job, unit) {
    const result = await runTool([...commandFor(job, plainTexts(unit)), "--lint"], {
      cwd: job.scratch,
      signal: job.signal,
    });
    return withFailure("sukimasim", result, readSukimasimMessages(unit, `${result.errors}\n${result.output}`));
  },

  // One call both compiles and runs.
  async compile(job, _, texts) {
    const command = commandFor(job, texts);
    return {
      diagnostics: [],
      command: ({ seed }) => [...command, "--seed", `${seed}`, "--work-dir", "."],
    };
  },
};
