import { type Diagnostic, finding, isError, type TaskVerdict } from "../../shared/check/result.ts";
import type { JudgeJob } from "./job.ts";
import { forbiddenText } from "./rules/forbidden.ts";
import { changedByMacros, withoutEditableMacros } from "./rules/macros.ts";
import { forbiddenReach } from "./rules/reach.ts";
import { reachByName } from "./rules/reach-by-name.ts";
import { isRestricted } from "./rules/restricted.ts";
import type { Simulator } from "./simulators/simulator.ts";
import { elaborate, verilator } from "./simulators/verilator/adapter.ts";
import { preprocess, sourcesOf } from "./source/preprocess.ts";
import type { Unit } from "./source/unit.ts";

/** A simulator, and the sources as it would see them. */
export interface View {
  simulator: Simulator;
  unit: Unit;
}

export interface Admission {
  /** Set if nothing may run. */
  refusal?: TaskVerdict;
  views: View[];
  /** Those that cannot run these sources, and why. */
  aside: { simulator: Simulator; reasons: Diagnostic[] }[];
  diagnostics: Diagnostic[];
  /** For quoting source lines. */
  unit?: Unit;
}

/** The errors say that the tool lacks something, not that the sources are wrong. */
export function isLimitation(diagnostics: Diagnostic[]): boolean {
  return diagnostics.filter(isError).every(({ code }) => code === "unsupported" || code === "tool-failed");
}

/** The cheap stages: preprocess, lint and the guard. They decide which simulators may run the sources. */
export async function admit(job: JudgeJob, simulators: Simulator[]): Promise<Admission> {
  const sources = sourcesOf(job);
  const admission: Admission = { views: [], aside: [], diagnostics: [] };
  const refuse = (refusal: TaskVerdict, found: Diagnostic[]): Admission => ({
    ...admission,
    refusal,
    diagnostics: [...found, ...admission.diagnostics],
  });
  const guarded: Unit[] = [];

  for (const simulator of simulators) {
    const expanded = await preprocess(job, sources, simulator.dialect);
    const unit = guarded.find((other) => isSameText(other, expanded.unit)) ?? expanded.unit;
    admission.unit ??= unit;
    const isFirst = admission.views.length === 0;
    if (expanded.diagnostics.some(({ code }) => code === "forbidden-include"))
      return refuse("fail", expanded.diagnostics);
    if (expanded.diagnostics.some(isError) && isFirst) return refuse("compile-error", expanded.diagnostics);

    const lacking = expanded.diagnostics.some(isError) ? expanded.diagnostics : simulator.lacks(job, unit);
    // Verilator's lint has the best messages, so it runs even if Verilator will not.
    const linted = lacking.length > 0 && simulator !== verilator ? [] : await simulator.lint(job, unit);
    if (!isLimitation(linted)) {
      // One tool's refusal of what another accepts is a limit of that tool, unless it was given other text.
      const isWrong = isFirst || !isLimitation((await elaborate(job, unit)).diagnostics);
      const forbidden = forbiddenText(unit);
      const isUnreadable = linted.some((found) => isError(found) && found.code === "syntax");
      if (isWrong)
        return forbidden.length > 0 && !isUnreadable ? refuse("fail", forbidden) : refuse("compile-error", linted);
    }
    const reasons = [...lacking, ...linted.filter(isError)];
    if (reasons.length > 0) {
      admission.aside.push({ simulator, reasons });
      continue;
    }
    admission.diagnostics.push(...expanded.diagnostics, ...linted);
    admission.views.push({ simulator, unit });
    if (guarded.includes(unit)) continue;
    guarded.push(unit);
    const found = await guard(job, sources, { simulator, unit });
    if (found.some(isError))
      return refuse(found.some(({ code }) => code.startsWith("forbidden")) ? "fail" : "compile-error", found);
    admission.diagnostics.push(...found);
  }
  return admission;
}

async function guard(job: JudgeJob, sources: Map<string, string>, { simulator, unit }: View): Promise<Diagnostic[]> {
  const { task } = job.snapshot;
  const origins = unit.parts.flatMap((part) => part.origins);
  const found = forbiddenText(unit);
  const reduced = withoutEditableMacros(sources, task);
  if (reduced) found.push(...changedByMacros(unit, (await preprocess(job, reduced, simulator.dialect)).unit));

  const bench = origins.find(({ editable, role }) => editable && role === "testbench");
  if (bench) {
    const message = "Part of the testbench is editable, so a pass shows only that the edited checks hold.";
    found.push(finding("editable-testbench", message, { severity: "warning", file: bench.file }));
  }
  if (!origins.some(isRestricted)) return found;

  const { diagnostics, readTree } = await elaborate(job, unit);
  const errors = diagnostics.filter(isError);
  const typos = errors.filter(({ code }) => /^(implicit-net|duplicate|lint-assignin|unknown-name)$/.test(code));
  found.push(...reachByName(unit, errors.length === 0), ...typos.filter(({ file = "" }) => task.edit.includes(file)));
  if (errors.length === 0) return [...found, ...forbiddenReach(unit, readTree())];
  const message =
    "Verilator cannot elaborate these sources, so references into the testbench were sought by name only.";
  return [...found, finding("guard-partial", message, { severity: "warning" })];
}

function isSameText(one: Unit, other: Unit): boolean {
  const keyOf = ({ parts }: Unit): string => JSON.stringify(parts.map(({ text, origins }) => [text, origins]));
  return keyOf(one) === keyOf(other);
}
