import { VENDORS } from "../../shared/check/hand-off.ts";
import { type Diagnostic, finding, isError, type Place, type TaskVerdict } from "../../shared/check/result.ts";
import type { JudgeJob } from "./job.ts";
import { forbiddenText } from "./rules/forbidden.ts";
import { readLint } from "./rules/legality.ts";
import { changedByMacros, withoutEditableMacros } from "./rules/macros.ts";
import { forbiddenReach } from "./rules/reach.ts";
import { pathHeads, reachByName } from "./rules/reach-by-name.ts";
import { isRestricted } from "./rules/restricted.ts";
import type { Simulator } from "./simulators/simulator.ts";
import { elaborate } from "./simulators/verilator/adapter.ts";
import { findAssertions } from "./source/assertions.ts";
import { withJoinedImplications } from "./source/implications.ts";
import { ownNames } from "./source/local-names.ts";
import { withoutUnusedFinds } from "./source/on-demand.ts";
import { withParameters } from "./source/parameters.ts";
import { preprocess, sourcesOf } from "./source/preprocess.ts";
import type { Unit } from "./source/unit.ts";
import { withoutIdleAssertions } from "./source/waivers.ts";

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

/** The cheap stages: preprocess, lint and the guard. They decide which simulators may run the sources. */
export async function admit(job: JudgeJob, simulators: Simulator[]): Promise<Admission> {
  const { task } = job.snapshot;
  const sources = sourcesOf(job);
  const admission: Admission = { views: [], aside: [], diagnostics: [] };
  const refuse = (refusal: TaskVerdict, found: Diagnostic[]): Admission => ({
    ...admission,
    refusal,
    diagnostics: [...found, ...admission.diagnostics],
  });
  const guarded: Unit[] = [];
  const seen: Unit[] = [];
  /** What set a simulator aside, and what another must have run for that to be harmless. */
  const debts: { verdict: TaskVerdict; found: Diagnostic[]; isPaidBy(unit: Unit): boolean }[] = [];

  for (const simulator of simulators) {
    const declined = simulator.declines?.(job);
    if (declined) {
      admission.aside.push({ simulator, reasons: [finding("unsupported", declined, { tool: simulator.name })] });
      continue;
    }
    const expanded = await preprocess(job, sources, simulator.dialect);
    const set = withParameters(withoutUnusedFinds(expanded.unit, task), task);
    const { unit: fresh, waived } = withoutIdleAssertions(withJoinedImplications(set.unit), task);
    const unit = seen.find((other) => isSameText(other, fresh)) ?? fresh;
    seen.push(unit);
    admission.unit ??= unit;
    const isFirst = admission.views.length === 0;
    if (expanded.diagnostics.some(({ code }) => code === "forbidden-include"))
      return refuse("fail", expanded.diagnostics);
    if (expanded.diagnostics.some(isError) && isFirst) return refuse("compile-error", expanded.diagnostics);
    if (set.faults.length > 0 && !expanded.diagnostics.some(isError)) return refuse("compile-error", set.faults);

    const lacking = expanded.diagnostics.some(isError) ? expanded.diagnostics : simulator.lacks(job, unit);
    // Verilator's lint has the best messages, so it runs even if Verilator will not.
    const said = lacking.length > 0 && simulator.name !== "verilator" ? [] : await simulator.lint(job, unit);
    const { fault, linted } = await readLint(job, { simulator, unit }, said, isFirst);
    const forbidden =
      fault && !linted.some((found) => isError(found) && found.code === "syntax") ? forbiddenText(unit) : [];
    if (forbidden.length > 0) return refuse("fail", forbidden);
    if (fault === "certain")
      return refuse("compile-error", debts.find(({ verdict }) => verdict === "compile-error")?.found ?? linted);
    if (fault)
      debts.push({
        verdict: "compile-error",
        found: linted,
        isPaidBy: (other) => fault === "no-top" || editableText(other) === editableText(unit),
      });
    if (simulator.name === "verilator" && lacking.length > 0 && !expanded.diagnostics.some(isError))
      debts.push({ verdict: "unsupported", found: [], isPaidBy: (other) => hasAssertionsAt(other, lacking) });

    const reasons = [...lacking, ...linted.filter(isError)];
    if (reasons.length > 0) {
      admission.aside.push({ simulator, reasons });
      continue;
    }
    admission.diagnostics.push(...expanded.diagnostics, ...linted, ...waived);
    admission.views.push({ simulator, unit });
    if (guarded.includes(unit)) continue;
    guarded.push(unit);
    const found = await guard(job, sources, { simulator, unit }, expanded.unit);
    if (found.some(isError))
      return refuse(found.some(({ code }) => code.startsWith("forbidden")) ? "fail" : "compile-error", found);
    admission.diagnostics.push(...found);
  }
  const debt = debts.find(({ isPaidBy }) => !admission.views.some(({ unit }) => isPaidBy(unit)));
  if (debt?.verdict === "compile-error") admission.aside = [];
  return debt ? refuse(debt.verdict, debt.found) : admission;
}

/** If this differs between simulators, an agent may have chosen which of them refuses. */
function editableText({ parts }: Unit): string {
  return parts.flatMap(({ text, origins }) => text.split("\n").filter((_, at) => origins[at]?.editable)).join("\n");
}

/** Under `ifdef, one simulator may have assertions that another never sees. */
function hasAssertionsAt(unit: Unit, places: Place[]): boolean {
  const has = new Set(findAssertions(unit).map(({ origin }) => `${origin.file}:${origin.line}`));
  return places.every(({ file, line }) => has.has(`${file}:${line}`));
}

async function guard(
  job: JudgeJob,
  sources: Map<string, string>,
  { simulator, unit }: View,
  expanded: Unit,
): Promise<Diagnostic[]> {
  const { task } = job.snapshot;
  const origins = unit.parts.flatMap((part) => part.origins);
  const found = forbiddenText(unit);
  const reduced = withoutEditableMacros(sources, task);
  if (reduced) found.push(...changedByMacros(expanded, (await preprocess(job, reduced, simulator.dialect)).unit));

  const bench = origins.find(({ editable, role }) => editable && role === "testbench");
  if (bench) {
    const message = "Part of the testbench is editable, so a pass shows only that the edited checks hold.";
    found.push(finding("editable-testbench", message, { severity: "warning", file: bench.file }));
  }
  if (!origins.some(isRestricted)) return found;

  const { diagnostics, call, readTree } = await elaborate(job, unit);
  const errors = diagnostics.filter(isError);
  const typos = errors.filter(({ code }) => /^(implicit-net|duplicate|lint-assignin|unknown-name)$/.test(code));
  // A vendor's simulator gets just what Verilator cannot elaborate, where by name alone any interface port is a reach.
  const isForVendor = errors.length > 0 && VENDORS.some((name) => name === simulator.name);
  const own = await ownNames(job, unit, isForVendor ? pathHeads(unit) : []);
  found.push(
    ...reachByName(unit, errors.length === 0, own),
    ...typos.filter(({ file = "" }) => task.edit.includes(file)),
  );
  if (errors.length === 0) {
    // Reading the tree of a UVM testbench takes longer than all else in a check that compiles nothing.
    const isClean = await call.memory<true>("reach", JSON.stringify(origins));
    const reaches = isClean.recall() ? [] : forbiddenReach(unit, await readTree());
    if (reaches.length === 0) isClean.keep(true);
    return [...found, ...reaches];
  }
  const message =
    "Verilator cannot elaborate these sources, so references into the testbench were sought by name only.";
  return [...found, finding("guard-partial", message, { severity: "warning" })];
}

function isSameText(one: Unit, other: Unit): boolean {
  const keyOf = ({ parts }: Unit): string => JSON.stringify(parts.map(({ text, origins }) => [text, origins]));
  return keyOf(one) === keyOf(other);
}
