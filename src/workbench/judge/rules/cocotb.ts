import { type CheckSummary, type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { some } from "../../../shared/text/some.ts";
import type { CocotbTest } from "../cocotb/results.ts";
import type { Run } from "../run/simulate.ts";

const WARNINGS = 3;
const MAY_FAIL = /\bassert|\braise\b|\bcocotb_bus\b.*scoreboard|\.fail\(|\bwith_timeout\(|\btimeout_time\b|\braises\(/i;

/** `said` is what the run printed. The results decide which tests failed, and the log tells where. */
export function withCocotbFaults(
  said: Diagnostic[],
  { tests, logged = [] }: Pick<Run, "tests" | "logged">,
): Diagnostic[] {
  const faults = (tests ?? logged)
    .filter(({ status }) => status === "failed")
    .map((test) => {
      const { name, message, file, line } = {
        ...test,
        ...logged.find((each) => each.name === test.name && each.message),
      };
      return finding("test-failed", `${name} failed${message && `: ${message.slice(0, 500)}`}`, {
        file,
        line,
        confidence: "medium",
      });
    });
  const hint = "Add its package to packages.pip in lab.yaml, or its folder to the task's `include`.";
  const isCause = ({ code }: Diagnostic): boolean => code === "missing-module" && !tests;
  // A test that is meant to fail logs many errors.
  const surplus = said.filter(({ code }) => code === "sim-warning").slice(WARNINGS);
  const skipped = (tests ?? []).filter(({ status }) => status === "skipped").map(({ name }) => name);
  return [
    ...faults,
    ...said
      .filter((found) => !surplus.includes(found))
      .map((found): Diagnostic => (isCause(found) ? { ...found, severity: "error", hint } : found)),
    ...(skipped.length > 0 ? [finding("test-skipped", `cocotb skipped ${some(skipped)}.`, { severity: "note" })] : []),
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
