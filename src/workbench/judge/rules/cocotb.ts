import { type CheckSummary, type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import type { CocotbTest } from "../cocotb/results.ts";
import type { RunMessage } from "../run/transcript.ts";

const LISTED = 5;
const LOGGED = /^\s*([\d.]+[munpf]?s) +(WARNING|ERROR|CRITICAL|INFO) +(\S+) +(.*)/;
const MAY_FAIL = /\bassert|\braise\b|scoreboard|\.fail\(|\bwith_timeout\(|\btimeout_time\b|\braises\(/i;
/** Lines that `readCocotbLine` could have something to say about. */
export const COCOTB_NOTABLE = /CRITICAL|cocotb\.regression|Error\b/;

/** What cocotb logs as it goes. A run that hangs after a failure writes no results. */
export function readCocotbLine(line: string): RunMessage | undefined {
  const [, module] = /^\s*(?:.* )?ModuleNotFoundError: No module named '(.*)'/.exec(line) ?? [];
  if (module) return { severity: "warning", code: "missing-module", message: `Python has no module ${module}.` };
  const [, time, level = "", logger, text = ""] = LOGGED.exec(line) ?? [];
  if (logger === "cocotb.regression")
    return /^\S+ failed\b/.test(text)
      ? { severity: "warning", code: "test-failed", message: `${text} (time ${time})` }
      : undefined;
  return /^(ERROR|CRITICAL)$/.test(level)
    ? { severity: "warning", code: "sim-warning", message: `${logger} logged an error: ${text} (time ${time})` }
    : undefined;
}

/** `said` is what the run logged. The faults are in the results, if cocotb got as far as writing them. */
export function withCocotbFaults(said: Diagnostic[], tests?: CocotbTest[]): Diagnostic[] {
  if (!tests) {
    const hint = "Add its package to packages.pip in lab.yaml, or its folder to the task's `include`.";
    return said.map((found) =>
      /^(test-failed|missing-module)$/.test(found.code)
        ? { ...found, severity: "error", ...(found.code === "missing-module" && { hint }) }
        : found,
    );
  }
  const failed = tests.filter(({ status }) => status === "failed");
  const skipped = tests.filter(({ status }) => status === "skipped").map(({ name }) => name);
  const more = skipped.length > LISTED ? ` and ${skipped.length - LISTED} more` : "";
  return [
    ...failed.map(({ name, message, file, line }) =>
      finding("test-failed", `${name} failed: ${message.slice(0, 500)}`, { file, line, confidence: "medium" }),
    ),
    ...said.filter(({ code }) => code !== "test-failed"),
    ...(skipped.length > 0
      ? [finding("test-skipped", `cocotb skipped ${skipped.slice(0, LISTED).join(", ")}${more}.`, { severity: "note" })]
      : []),
  ];
}

/** Why a run that nothing failed is still no pass. */
export function cocotbShortfall(tests: CocotbTest[] | undefined, output: string): Diagnostic | undefined {
  if (tests?.some(({ status }) => status === "passed")) return undefined;
  if (tests || output.includes("No tests were discovered"))
    return finding("no-tests", "cocotb ran no test.", {
      hint: "Mark each with @cocotb.test(), and skip or filter fewer.",
    });
  return finding("no-results", "cocotb stopped before it wrote its results.");
}

/** The tests that passed count as checks, unless the Python has no way to fail one. */
export function cocotbChecks({ files }: TaskSnapshot, tests: CocotbTest[]): CheckSummary[] {
  const code = [...files].flatMap(([name, bytes]) =>
    /\.py$/i.test(name) ? `${bytes}`.replace(/("""|''')[\s\S]*?\1|^\s*#.*|\s#.*/gm, "") : [],
  );
  if (!code.some((text) => MAY_FAIL.test(text))) return [];
  return tests.map(({ name, file, line, status }) => ({ kind: "test", name, file, line, ran: status === "passed" }));
}
