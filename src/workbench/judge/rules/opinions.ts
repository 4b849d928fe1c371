import { type Diagnostic, finding, type TaskVerdict } from "../../../shared/check/result.ts";
import type { SimulatorName } from "../../../shared/task/schema.ts";
import { originOf, type Unit } from "../source/unit.ts";

export interface Opinion {
  name: SimulatorName;
  verdict: TaskVerdict;
}

/** Of verdicts that are not a pass, the first here says most. */
const TELLING: TaskVerdict[] = ["compile-error", "fail", "no-finish", "timeout", "unsupported"];

/** One verdict from those of the simulators that ran. Two ways of not passing are not a disagreement. */
export function combine(opinions: Opinion[]): { verdict: TaskVerdict; diagnostics: Diagnostic[] } {
  const verdicts = opinions.map(({ verdict }) => verdict);
  if (verdicts.length > 0 && verdicts.every((verdict) => verdict === "pass"))
    return { verdict: "pass", diagnostics: [] };
  if (!verdicts.includes("pass")) {
    return { verdict: TELLING.find((verdict) => verdicts.includes(verdict)) ?? "unsupported", diagnostics: [] };
  }
  const results = opinions.map(({ name, verdict }) => `${name} says ${verdict}`).join(", ");
  const hint = "Either may be right. Look for a register with no reset, a race, or code under `ifdef.";
  return {
    verdict: "disagree",
    diagnostics: [finding("disagree", `The simulators differ: ${results}.`, { hint, confidence: "medium" })],
  };
}

/** The protected testbench assigns x as a don't-care, or demands one. A two-state simulator cannot follow it. */
export function testbenchNeedsFourStates({ parts }: Unit): boolean {
  return parts.some((part) =>
    part.tokens.some((token, at) => {
      if (token.kind !== "number" || !/'.*x/i.test(token.text)) return false;
      const { role, editable } = originOf(part, token);
      return role === "testbench" && !editable && /^(<?=|\?|:|!==)$/.test(part.tokens[at - 1]?.text ?? "");
    }),
  );
}
