import { type Basis, type CheckSummary, type Diagnostic, finding, type Place } from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import type { Examination } from "../examine.ts";
import { Checked } from "../instrument/marks.ts";
import { isWaived } from "../source/waivers.ts";
import { cocotbChecks } from "./cocotb.ts";

const SHOWN = 3;

/** What the runs of a task that passed rest on. A check counts if any simulator made it. */
export function basisOf(snapshot: TaskSnapshot, examined: Examination[]): Basis {
  const { task } = snapshot;
  const checks = new Map<string, CheckSummary>();
  for (const { program, runs } of examined) {
    program.survey.checks.forEach(({ statement, kind, file, line, column, isReadout, isDead }, index) => {
      if (isReadout || isDead) return;
      const key = `${file}:${line}`;
      const ran = statement && runs.some(({ transcript }) => transcript.footprints.checks.has(index));
      if (!checks.get(key)?.ran) checks.set(key, { kind, file, line, column, ran });
    });
    for (const test of cocotbChecks(snapshot, runs[0]?.tests ?? []))
      if (!checks.get(`${test.file} ${test.name}`)?.ran) checks.set(`${test.file} ${test.name}`, test);
  }
  const isInevitable = examined.every(({ program }) => program.survey.isPassInevitable);
  if (task.fail !== undefined || (task.pass !== undefined && !isInevitable))
    checks.set("", { kind: "pattern", ran: true });
  const all = [...checks.values()].sort(
    (a, b) => `${a.file}`.localeCompare(`${b.file}`, "en") || (a.line ?? 0) - (b.line ?? 0),
  );
  const ending = examined[0]?.runs[0]?.endedBy ?? { by: "completion" };
  return { checks: all, ending, ...(task.smoke && all.every(({ ran }) => ran === false) && { smoke: true }) };
}

/** What several tests rest on together. */
export function joinedBasis([first, ...rest]: Basis[]): Basis | undefined {
  if (!first || rest.length === 0) return first;
  const checks = new Map<string, CheckSummary>();
  for (const check of [first, ...rest].flatMap((basis) => basis.checks)) {
    const key = `${check.file}:${check.line} ${check.name}`;
    if (!checks.get(key)?.ran) checks.set(key, check);
  }
  const isSmoke = [first, ...rest].some(({ smoke }) => smoke);
  return { checks: [...checks.values()], ending: first.ending, ...(isSmoke && { smoke: true }) };
}

/** Why a run that nothing failed shows nothing. Assertion files have stages of their own. */
export function uncheckedFaults(task: Task, { checks }: Basis): Diagnostic[] {
  if (task.smoke || task.assertions.length > 0 || checks.some(({ ran }) => ran !== false)) return [];
  const remedy =
    "Name a line that it prints only for a good design, or only for a bad one, with `pass` or `fail`. If it only has to run to its end, " +
    "set `smoke: true`. The flags are --pass, --fail and --smoke.";
  if (checks.length > 0) {
    const hint = `Look for a signal that the design never raises, or a run that ends too soon. Or: ${remedy}`;
    return checks
      .slice(0, SHOWN)
      .map(({ file, line, column }) =>
        finding("checks-not-run", "No check of the testbench ran, such as this one.", { file, line, column, hint }),
      );
  }
  const because = task.pass === undefined ? "" : " It prints the `pass` pattern whatever the design does.";
  return [
    finding("no-checks", `airlab sees no way for this testbench to fail.${because}`, {
      file: task.cocotb.at(-1) ?? task.testbench.at(-1),
      hint: remedy,
    }),
  ];
}

/** The checks that an x kept from failing, though not just until a reset. */
export function blindChecks(task: Task, { program, runs }: Examination): Place[] {
  return program.survey.checks
    .filter((_, index) =>
      runs.some(({ transcript }) => (transcript.footprints.checks.get(index) ?? Checked.known) !== Checked.known),
    )
    .filter((check) => !check.mayBeUnset && !check.isDead && !isWaived(task, check))
    .map(({ file, line, column }) => ({ file, line, column }));
}

export function blindFault(place: Place, more: Partial<Diagnostic>): Diagnostic {
  const hint = `Look for an output that nothing drives or resets, and compare with !== or ===. If the x is meant, list ${place.file}:${place.line} under \`waive\`.`;
  return finding("unknown-check", "This comparison gave x, so it could not fail.", {
    ...place,
    hint,
    confidence: "medium",
    ...more,
  });
}

export function deadChecks([first]: Examination[]): Diagnostic[] {
  const hint = "A != with x or z is never true. Write !==.";
  return (first?.program.survey.checks ?? [])
    .filter(({ isDead }) => isDead)
    .map(({ file, line, column }) => blindFault({ file, line, column }, { severity: "warning", hint }));
}

export function waivedChecks(task: Task, { checks }: Basis): Diagnostic[] {
  return checks
    .filter((check) => isWaived(task, check))
    .map(({ file, line, column }) =>
      finding("waived", "The task lets this comparison give x.", { file, line, column, severity: "note" }),
    );
}
