import { type Diagnostic, isError } from "../../../shared/check/result.ts";
import type { View } from "../admit.ts";
import type { JudgeJob } from "../job.ts";
import { illegalities } from "../simulators/slang.ts";
import { elaborate } from "../simulators/verilator/adapter.ts";
import type { Unit } from "../source/unit.ts";

/** Faults that are legal, or that only running would show, but with which no run would be of these sources. */
const REFUSED =
  /^(implicit-net|duplicate .*\b(module|interface|package|program)|lint-user(error|fatal)|lint-assignin|c-error)\b/i;

/** The errors say that the tool lacks something, not that the sources are wrong. */
export function isLimitation(diagnostics: Diagnostic[]): boolean {
  return diagnostics.filter(isError).every(({ code }) => code === "unsupported" || code === "tool-failed");
}

export const refusedAmong = (diagnostics: Diagnostic[]): Diagnostic[] =>
  diagnostics.filter((found) => isError(found) && REFUSED.test(`${found.code} ${found.message}`));
const isRefused = (diagnostics: Diagnostic[]): boolean => refusedAmong(diagnostics).length > 0;

/** What a simulator said, with its errors turned into its own limits if the sources are legal. */
export async function inLightOfStandard(job: JudgeJob, unit: Unit, said: Diagnostic[]): Promise<Diagnostic[]> {
  if (isLimitation(said) || isRefused(said) || (await illegalities(job, unit))?.length !== 0) return said;
  const hint = "slang finds these sources legal, so this is a limit of the simulator.";
  return said.map((found) => (isError(found) ? { ...found, code: "unsupported", hint } : found));
}

export interface LintReading {
  /**
   * Absent if the sources may be right. in-protected: Verilator refuses text that no agent wrote, as it does a wrong name
   * in a dead branch, which stands unless another simulator accepts the sources. no-top: the top is not in its text at all.
   */
  fault?: "certain" | "in-protected" | "no-top";
  linted: Diagnostic[];
}

/** Whose fault the errors of a lint are. `isFirst`: no simulator has accepted the sources so far. */
export async function readLint(
  job: JudgeJob,
  { simulator, unit }: View,
  said: Diagnostic[],
  isFirst: boolean,
): Promise<LintReading> {
  if (isLimitation(said)) return { linted: said };
  const isUnfaulted = async (): Promise<boolean> => isLimitation((await elaborate(job, unit)).diagnostics);
  // One tool's refusal of what another accepts is a limit of that tool, unless it was given other text.
  if (!isFirst && (await isUnfaulted())) return { linted: said };
  const linted = await inLightOfStandard(job, unit, said);
  if (isLimitation(linted)) return { linted };

  const errors = linted.filter(isError);
  const isUnreadable = errors.some(({ code }) => code === "syntax");
  if (simulator.name === "verilator") {
    if (isRefused(errors) || isUnreadable) return { fault: "certain", linted };
    if (errors.every(({ code, file }) => code === "unknown-module" && !file)) return { fault: "no-top", linted };
    const isProtected = errors.every(({ file }) => file && !job.snapshot.task.edit.includes(file));
    return { fault: isProtected ? "in-protected" : "certain", linted };
  }
  // Icarus calls all that it lacks a syntax error. With no slang to ask, Verilator's silence is the best sign.
  const illegal = await illegalities(job, unit);
  if (!illegal && isUnreadable && (await isUnfaulted())) return { linted };
  return { fault: "certain", linted: isUnreadable && illegal?.length ? illegal : linted };
}
