import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Diagnostic } from "../../../shared/check/result.ts";
import { casesOf } from "../../../shared/task/tests.ts";
import { plainTexts } from "../instrument/dumps.ts";
import type { JudgeJob } from "../job.ts";
import { runTool } from "../run/confined.ts";
import type { RunMessage } from "../run/transcript.ts";
import { PART_PLACE, placeIn, type Unit } from "../source/unit.ts";
import { type Simulator, type Texts, withFailure, writeTexts } from "./simulator.ts";

// Written from its author's own test runner and its public interface, and not yet run against the real program.

const OWN_TAGS =
  "sukimasim|ASSERTION|CHECKPOINT|(CODE )?COVERAGE|COMB_EVAL|CONFIG|CONSTRAINT_MODE|DIFF|PREPROCESS|PROFILE|RUNTIME|SEED(-SWEEP)?|SystemC|TIMING|TRACE|UVM_INFO|WARNING";
const BANNER = new RegExp(
  `^(\\[(${OWN_TAGS})\\]|\\[INFO\\] \\[SUKIMASIM\\]|Pars(ed |ing successful)|Converted module|SystemTaskRegistry: |VPI(IRBridge)?: |\\$finish called at )`,
);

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
  const plain = stripVTControlCharacters(line);
  if (/^Warning: Invalid (hex|binary) value in /.test(plain))
    return { severity: "error", code: "memory-file", message: plain };
  const [, tag, message = ""] = /\[(ERROR|FATAL|TIMEOUT|WARNING|ASSERTION)\] (.*)/.exec(plain) ?? [];
  if (!tag) return undefined;
  const about = { message, place: PART_PLACE.exec(line)?.[0] };
  if (tag === "ASSERTION") {
    const hasFailed = /(?<!\b0 )\bfail(ed|ures?|s)?\b(?!\s*[:=]\s*0\b)/i.test(message);
    return hasFailed ? { ...about, severity: "error", code: "assertion-failed" } : undefined;
  }
  if (/readmem/i.test(message)) return { ...about, severity: "error", code: "memory-file" };
  if (/randomiz.*fail/i.test(message)) return { ...about, severity: "error", code: "randomize-failed" };
  if (tag !== "WARNING") return { ...about, severity: "error", code: tag === "ERROR" ? "sim-error" : "sim-fatal" };
  return { ...about, severity: "warning", code: message.startsWith("PITFALL") ? "lint-pitfall" : "sim-warning" };
}

export const sukimasim: Simulator<"sukimasim"> = {
  name: "sukimasim",
  program: "sukimasim",
  dialect: ["SUKIMASIM=1"],
  fourState: true,
  env: { SUKIMASIM_FINISH_STRICT_MODE: "1" },
  banner: BANNER,
  // Its statistics and a "TEST PASSED" follow, whatever happened.
  closing: /\[sukimasim\] Simulation completed/,
  notable: /\[ASSERTION\]|Warning: Invalid /,
  declines: ({ snapshot: { task } }) =>
    task.dpi.length + task.cocotb.length > 0 ? "airlab gives it no C or cocotb." : undefined,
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
    // The judge's own limit must come first, so that a slow run is a timeout and not a failure.
    const longest = Math.max(...casesOf(job.snapshot.task).map(({ keys }) => keys.timeout), job.snapshot.task.timeout);
    const limit = ["--wall-timeout", `${Math.ceil(longest) + 60}`];
    const command = [...commandFor(job, texts), "--quiet", "--quiet-stats", "--quiet-exit", ...limit];
    return {
      diagnostics: [],
      command: ({ seed }) => [...command, "--seed", `${seed}`, "--work-dir", "."],
    };
  },
};
