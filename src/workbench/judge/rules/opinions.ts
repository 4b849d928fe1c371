import { type Diagnostic, finding, type RunnerName, type TaskVerdict } from "../../../shared/check/result.ts";
import type { Token } from "../source/lexer.ts";
import { originOf, type Part, type Unit } from "../source/unit.ts";

export interface Opinion {
  name: RunnerName;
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
  const hint =
    "Either may be right. Look for a register with no reset, a race, or code under `ifdef. `simulators` names those to use.";
  return {
    verdict: "disagree",
    diagnostics: [finding("disagree", `The simulators differ: ${results}.`, { hint, confidence: "medium" })],
  };
}

/**
 * The protected testbench has x among the values that it expects: as a don't-care that it compares with === or !==, or
 * as a demand. A two-state simulator cannot follow it. An x in the stimulus is no such thing.
 */
export function expectsUnknowns({ parts }: Unit): boolean {
  const inputs = inputsOfDesign(parts);
  const isOwn = (part: Part, token: Token): boolean =>
    originOf(part, token).role === "testbench" && !originOf(part, token).editable;
  const comparesExactly = parts.some((part) =>
    part.tokens.some((token) => /^[=!]==$/.test(token.text) && isOwn(part, token)),
  );
  return (
    comparesExactly &&
    parts.some((part) =>
      part.tokens.some((token, at) => {
        if (token.kind !== "number" || !/'.*x/i.test(token.text) || !isOwn(part, token)) return false;
        if (!/^(<?=|\?|:|!==|\{|,)$/.test(part.tokens[at - 1]?.text ?? "")) return false;
        const statement = part.tokens.slice(Math.max(0, at - 100), at);
        const assigns = statement.findLastIndex(({ text }) => /^(<?=|!==|;)$/.test(text));
        const target = statement.slice(0, assigns).findLast(({ kind }) => kind === "word")?.text ?? "";
        return statement[assigns]?.text === "!==" || !inputs.has(target);
      }),
    )
  );
}

/** The names of the design's inputs, and of the signals that are connected to them by name. */
function inputsOfDesign(parts: Part[]): Set<string> {
  const [inputs, outputs] = [new Set<string>(), new Set<string>()];
  for (const part of parts) {
    let ports: Set<string> | undefined;
    for (const token of part.tokens) {
      if (/^(input|output|inout|;)$/.test(token.text)) ports = { input: inputs, output: outputs }[token.text];
      else if (token.kind === "word" && originOf(part, token).role === "design") ports?.add(token.text);
    }
  }
  const connected = parts.flatMap(({ tokens }) =>
    tokens.flatMap(({ text }, at) =>
      inputs.has(text) && tokens[at - 1]?.text === "." && tokens[at + 1]?.text === "("
        ? [tokens[at + 2]?.text ?? ""]
        : [],
    ),
  );
  return new Set([...inputs, ...connected].filter((name) => !outputs.has(name)));
}
