import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { JudgeOptions } from "../../shared/check/options.ts";
import { type CheckResult, type Diagnostic, finding, isError, type StageResult } from "../../shared/check/result.ts";
import { AirlabError } from "../../shared/error.ts";
import type { SimulatorName } from "../../shared/task/schema.ts";
import type { TaskSnapshot } from "../../shared/task/snapshot.ts";
import { type Admission, admit } from "./admit.ts";
import { findCocotb } from "./cocotb/install.ts";
import { type Examination, examineAll } from "./examine.ts";
import { foldDiagnostics } from "./fold.ts";
import { grade } from "./grade.ts";
import type { JudgeJob } from "./job.ts";
import { loadLibrary } from "./libraries.ts";
import { basisOf, deadChecks, uncheckedFaults, waivedChecks } from "./rules/basis.ts";
import { combine } from "./rules/opinions.ts";
import { settingNotes } from "./rules/settings.ts";
import { isInstalled } from "./run/confined.ts";
import { guardedScratch } from "./run/landlock.ts";
import { icarus } from "./simulators/icarus.ts";
import { sukimasim } from "./simulators/sukimasim.ts";
import { verilator } from "./simulators/verilator/adapter.ts";
import { withUserPlaces } from "./source/unit.ts";
import { recordWaves } from "./waves.ts";

const ALL = [verilator, icarus, sukimasim];

export const installedSimulators = (): SimulatorName[] =>
  ALL.filter(({ program }) => isInstalled(program)).map(({ name }) => name);

/** The verdict on a task. It needs the simulators, so it runs in the workbench; from outside, use `checkInBox`. */
export async function judge(snapshot: TaskSnapshot, options: JudgeOptions = {}): Promise<CheckResult> {
  const installed = installedSimulators();
  if (!installed.includes("verilator"))
    throw new AirlabError("Verilator is not on PATH.", "Run this in the lab, with `airlab check`.");
  const libraries = snapshot.task.libraries.map((name) => loadLibrary(name, options.libraryFolder));
  const wanted = options.simulators ?? snapshot.task.simulators ?? installed;
  const absent = wanted.filter((name) => !installed.includes(name));
  const scratch = mkdtempSync(join(options.guardsCache ? guardedScratch() : tmpdir(), "airlab-check-"));
  const job: JudgeJob = {
    snapshot,
    libraries,
    scratch,
    guardsCache: options.guardsCache,
    signal: options.signal,
    progress: options.progress ?? (() => {}),
  };

  try {
    const notes = settingNotes(snapshot);
    if (snapshot.task.cocotb.length > 0) job.cocotb = await findCocotb(scratch);
    const admission: Admission =
      absent.length > 0
        ? { refusal: "unsupported", views: [], aside: [], diagnostics: absent.map(notInstalled) }
        : await admit(
            job,
            ALL.filter(({ name }) => wanted.includes(name)),
          );
    const examined: Examination[] = [];
    const outcome = await decide(job, options, admission, examined);
    const asides = admission.aside.flatMap(({ simulator, reasons }) =>
      outcome.verdict === "unsupported" ? reasons : asideNote(simulator.name, reasons),
    );
    const statusOf = (name: SimulatorName): CheckResult["simulators"][number]["verdict"] => {
      if (!installed.includes(name)) return "not-installed";
      if (admission.aside.some(({ simulator }) => simulator.name === name)) return "set-aside";
      return examined.find(({ simulator }) => simulator.name === name)?.verdict ?? "not-run";
    };
    return {
      format: 1,
      ...outcome,
      diagnostics: foldDiagnostics(
        [...outcome.diagnostics, ...notes, ...admission.diagnostics, ...asides],
        admission.unit,
      ),
      simulators: ALL.map(({ name }) => ({ name, verdict: statusOf(name) })),
      runs: examined.flatMap(({ simulator, program, runs }) =>
        runs.map(({ verdict, seed, powerup, time, transcript }) => ({
          ...{ simulator: simulator.name, verdict, seed, powerup, time },
          output: withUserPlaces(program.unit, transcript.excerpt),
        })),
      ),
    };
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The stages after admission. Adds the simulators that gave an opinion to `examined`, and the rest to `aside`. */
async function decide(
  job: JudgeJob,
  options: JudgeOptions,
  admission: Admission,
  examined: Examination[],
): Promise<StageResult> {
  if (admission.refusal || admission.views.length === 0) {
    return { verdict: admission.refusal ?? "unsupported", stage: "lint", diagnostics: [] };
  }
  if (options.until === "lint") return { verdict: "pass", stage: "lint", diagnostics: [] };

  const { examined: opinions, aside } = await examineAll(job, admission.views);
  examined.push(...opinions);
  // What stopped the simulator that got furthest is the cause.
  admission.aside.unshift(...aside);
  const broken = examined.some(({ verdict }) => verdict === "compile-error");
  const lacksModule = examined.every(({ diagnostics }) =>
    diagnostics.some((found) => isError(found) && found.code === "missing-module"),
  );
  const combined = combine(examined.map(({ simulator, verdict }) => ({ name: simulator.name, verdict })));
  const outcome: StageResult = {
    verdict: broken ? "compile-error" : lacksModule ? "unsupported" : combined.verdict,
    stage: broken || examined.length === 0 ? "compile" : "run",
    diagnostics: [...(broken ? [] : combined.diagnostics), ...examined.flatMap(({ diagnostics }) => diagnostics)],
  };
  if (options.waves) Object.assign(outcome, await recordWaves(job, examined, options.waves, outcome));
  if (outcome.verdict !== "pass") return outcome;

  const { task } = job.snapshot;
  const basis = basisOf(job.snapshot, examined);
  outcome.diagnostics.push(...deadChecks(examined));
  const unchecked = uncheckedFaults(task, basis);
  if (unchecked.length > 0) return { ...outcome, verdict: "weak", diagnostics: [...unchecked, ...outcome.diagnostics] };
  outcome.diagnostics.push(...waivedChecks(task, basis));
  const graded = options.until === "run" ? outcome : await grade(job, examined, outcome);
  return graded.verdict === "pass" ? { ...graded, basis } : graded;
}

function notInstalled(name: SimulatorName): Diagnostic {
  return finding("not-installed", `${name} is not installed.`, {
    hint: "Add it to lab.yaml, or take it out of `simulators`.",
  });
}

function asideNote(name: SimulatorName, [reason]: Diagnostic[]): Diagnostic[] {
  return reason
    ? [{ ...reason, severity: "note", code: "set-aside", message: `${name} was set aside: ${reason.message}` }]
    : [];
}
