import { type Diagnostic, finding, isError, type RunnerName, type StageResult } from "../../shared/check/result.ts";
import { AirlabError } from "../../shared/error.ts";
import type { SimulatorName } from "../../shared/task/schema.ts";
import { type Admission, admit } from "./admit.ts";
import { exclusionNotes } from "./coverage/measure.ts";
import { compileView, type Examination, examineAll } from "./examine.ts";
import type { JudgeJob } from "./job.ts";
import { basisOf, deadChecks, uncheckedFaults, waivedChecks } from "./rules/basis.ts";
import { combine } from "./rules/opinions.ts";
import { settingNotes } from "./rules/settings.ts";
import { ALL_SIMULATORS, installedSimulators } from "./simulators/installed.ts";
import type { Simulator } from "./simulators/simulator.ts";

/** The sources, under one set of parameters and macros. Every test and seed that has those shares it. */
export interface TestBuild {
  admission: Admission;
  /** One for each view. The first call starts the compilers. */
  compiled(): Promise<Examination>[];
}

/** What came of one test, before the stages that look at all of a task's tests together. */
export interface TestResult extends StageResult {
  /** The simulators that gave an opinion. */
  examined: Examination[];
  aside: Admission["aside"];
}

export async function openBuild(
  job: JudgeJob,
  simulators?: SimulatorName[],
  outside?: Simulator[],
): Promise<TestBuild> {
  const installed = installedSimulators();
  if (!installed.includes("verilator"))
    throw new AirlabError("Verilator is not on PATH.", "Run this in the lab, with `airlab check`.");
  const wanted = simulators ?? job.snapshot.task.simulators ?? installed;
  const absent = outside ? [] : wanted.filter((name) => !installed.includes(name));
  const admission: Admission =
    absent.length > 0
      ? { refusal: "unsupported", views: [], aside: [], diagnostics: absent.map(notInstalled) }
      : await admit(job, outside ?? ALL_SIMULATORS.filter(({ name }) => wanted.includes(name)));
  if (admission.views.length === 0) admission.refusal ??= "unsupported";
  if (admission.unit) admission.diagnostics.push(...exclusionNotes(job, admission.unit));
  let compiled: Promise<Examination>[] | undefined;
  return {
    admission,
    compiled: () => (compiled ??= admission.refusal ? [] : admission.views.map((view) => compileView(job, view))),
  };
}

/** Runs the job's seeds, up to the first that fails. `isLead` is as for `examineAll`. */
export async function runTest(
  job: JudgeJob,
  { admission, compiled }: TestBuild,
  { lintOnly = false, isLead = true } = {},
): Promise<TestResult> {
  const runs = !admission.refusal && !lintOnly;
  const { examined, aside: late } = runs ? await examineAll(job, compiled(), isLead) : { examined: [], aside: [] };
  const outcome: StageResult = runs
    ? withGrounds(job, examined, verdictOf(examined))
    : { verdict: admission.refusal ?? "pass", stage: "lint", diagnostics: [] };
  // What stopped the simulator that got furthest is the cause.
  const aside = [...late, ...admission.aside];
  const asides = aside.flatMap(({ simulator, reasons }) =>
    outcome.verdict === "unsupported" ? reasons : asideNote(simulator.name, reasons),
  );
  const diagnostics = [...outcome.diagnostics, ...settingNotes(job.snapshot), ...admission.diagnostics, ...asides];
  return { ...outcome, diagnostics, examined, aside };
}

function verdictOf(examined: Examination[]): StageResult {
  const broken = examined.some(({ verdict }) => verdict === "compile-error");
  const lacksModule = examined.every(({ diagnostics }) =>
    diagnostics.some((found) => isError(found) && found.code === "missing-module"),
  );
  const combined = combine(examined.map(({ simulator, verdict }) => ({ name: simulator.name, verdict })));
  return {
    verdict: broken ? "compile-error" : lacksModule ? "unsupported" : combined.verdict,
    stage: broken || examined.length === 0 ? "compile" : "run",
    diagnostics: [...(broken ? [] : combined.diagnostics), ...examined.flatMap(({ diagnostics }) => diagnostics)],
  };
}

/** A pass must rest on a check that ran. */
function withGrounds({ snapshot }: JudgeJob, examined: Examination[], outcome: StageResult): StageResult {
  if (outcome.verdict !== "pass") return outcome;
  const basis = basisOf(snapshot, examined);
  const said = [...outcome.diagnostics, ...deadChecks(examined)];
  const unchecked = uncheckedFaults(snapshot.task, basis);
  if (unchecked.length > 0) return { ...outcome, verdict: "weak", diagnostics: [...unchecked, ...said] };
  return { ...outcome, basis, diagnostics: [...said, ...waivedChecks(snapshot.task, basis)] };
}

function notInstalled(name: SimulatorName): Diagnostic {
  return finding("not-installed", `${name} is not installed.`, {
    hint: "Add it to lab.yaml, or take it out of `simulators`.",
  });
}

export function asideNote(name: RunnerName, [reason]: Diagnostic[]): Diagnostic[] {
  return reason
    ? [{ ...reason, severity: "note", code: "set-aside", message: `${name} was set aside: ${reason.message}` }]
    : [];
}
