import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { type Diagnostic, finding, isError, isMadeUp, type TaskVerdict } from "../../shared/check/result.ts";
import { badInput } from "../../shared/error.ts";
import type { Task } from "../../shared/task/schema.ts";
import { SEED } from "../../shared/task/tests.ts";
import { printable } from "../../shared/text/printable.ts";
import type { Admission, View } from "./admit.ts";
import { endsRun } from "./bench/flow.ts";
import { instrument } from "./instrument/instrument.ts";
import { type Program, programTexts } from "./instrument/program.ts";
import type { JudgeJob } from "./job.ts";
import { blindChecks, blindFault } from "./rules/basis.ts";
import { inLightOfStandard, isLimitation } from "./rules/legality.ts";
import { expectsUnknowns } from "./rules/opinions.ts";
import { judgeRun, type RunVerdict } from "./rules/run-verdict.ts";
import { type Run, type Simulation, simulate } from "./run/simulate.ts";
import { cachedSecret } from "./simulators/cache.ts";
import type { Conditions, Simulator } from "./simulators/simulator.ts";
import type { Unit } from "./source/unit.ts";

/** What one simulator made of the task. */
export interface Examination extends Simulation {
  /** With the keys of the test that ran. */
  job: JudgeJob;
  verdict: TaskVerdict;
  diagnostics: Diagnostic[];
  /** In order, up to the first that did not pass. */
  runs: (Run & RunVerdict)[];
}

/** Icarus has no way to set a seed, so unless the testbench gets one its runs would all be the same. */
export const takesSeed = ({ name }: Simulator, { cocotb, plusargs }: Task): boolean =>
  name !== "icarus" || cocotb.length > 0 || plusargs.some((arg) => arg.search(SEED) >= 0);

/**
 * Runs on every simulator at once, and sets aside those that turn out unable to give an opinion. Unless `isLead`, another
 * seed of the test has had what no seed changes: the simulators that take none, and the power-up runs.
 */
export async function examineAll(
  job: JudgeJob,
  builds: Promise<Examination>[],
  isLead: boolean,
): Promise<{ examined: Examination[]; aside: Admission["aside"] }> {
  const { task } = job.snapshot;
  const isSeeded = ({ simulator }: Examination): boolean => takesSeed(simulator, task);
  const runEach = async (chosen: (Examination | Promise<Examination>)[]): Promise<Examination[]> => {
    const pending = chosen.map(async (building) => {
      const built = { ...(await building), job };
      const powerup = built.simulator.fourState ? "unknown" : "zero";
      const conditions = task.seeds
        .slice(0, isSeeded(built) ? undefined : 1)
        .map((seed): Conditions => ({ seed, powerup }));
      return built.diagnostics.some(isError) ? built : runAll(job, built, conditions);
    });
    await Promise.allSettled(pending);
    return Promise.all(pending);
  };
  const built = isLead ? [] : await Promise.all(builds);
  const all = await runEach(isLead ? builds : built.filter(isSeeded));
  const mayBeSetAside = (one: Examination): boolean => one.verdict === "unsupported" || lacksFourStates(one);
  if (!isLead && all.every(mayBeSetAside)) all.push(...(await runEach(built.filter((one) => !isSeeded(one)))));

  const passes = all.filter(({ verdict }) => verdict === "pass");
  const hasRun = all.some(({ runs }) => runs.length > 0);
  const examined: Examination[] = [];
  const aside: Admission["aside"] = [];
  for (const one of all) {
    const { simulator, verdict, diagnostics } = one;
    if (verdict === "unsupported" || (verdict === "compile-error" && hasRun && simulator.name !== "verilator")) {
      aside.push({ simulator, reasons: diagnostics.filter(isError) });
    } else if (lacksFourStates(one) && isCheckedBy(task, one, passes)) {
      aside.push({ simulator, reasons: [finding("unsupported", "It has no x, which this testbench relies on.")] });
    } else examined.push(one);
  }

  return { examined: await withNoBlindSpot(job, examined, isLead), aside };
}

/**
 * A missing reset or driver shows as x. With no simulator whose checks could see that, registers must start at other
 * values too; and with none that has values for them, an x that blinded a check is no pass.
 */
async function withNoBlindSpot(job: JudgeJob, examined: Examination[], isLead: boolean): Promise<Examination[]> {
  const { task } = job.snapshot;
  if (examined.some(({ verdict }) => verdict !== "pass")) return examined;
  const twoState = examined.find(({ simulator }) => !simulator.fourState);
  const fourState = examined.filter(({ simulator }) => simulator.fourState);
  const marked = fourState.map((one): Examination => {
    const more = { severity: twoState ? "warning" : "error", tool: one.simulator.name } as const;
    const faults = blindChecks(task, one).map((place) => blindFault(place, more));
    return { ...one, verdict: faults.some(isError) ? "fail" : "pass", diagnostics: [...faults, ...one.diagnostics] };
  });
  if (!twoState) return marked;
  if (!isLead || task.powerup === "zero" || fourState.some((one) => blindChecks(task, one).length === 0))
    return [twoState, ...marked];

  return [await fromOtherValues(job, twoState), ...marked];
}

/** Repeats a run that passed, with variables that start at all ones and at random. */
async function fromOtherValues(job: JudgeJob, passed: Examination): Promise<Examination> {
  const { simulator, program } = passed;
  const [seed = 1] = job.snapshot.task.seeds;
  const conditions = (["one", "random"] as const).map((powerup) => ({ seed, powerup }));
  let again = await runAll(job, passed, conditions);
  if (again.verdict !== "pass") {
    // An asynchronous reset that happens to start at its active value has no edge, though from x it would.
    const compiled = await simulator.compile(job, program.unit, programTexts(program), "first-edges");
    const edged = compiled.diagnostics.some(isError) ? again : await runAll(job, { ...passed, compiled }, conditions);
    if (edged.verdict === "pass") again = edged;
  }
  return { ...(again.verdict === "pass" ? passed : again), runs: [...passed.runs, ...again.runs] };
}

export function programOf({ snapshot: { task }, secret }: JudgeJob, unit: Unit): Program {
  const program = instrument(unit, task, secret ?? cachedSecret());
  checkFinish(task, program);
  return program;
}

/** Compiles a view. Nothing has run yet, so at best the verdict is `unsupported`. */
export async function compileView(job: JudgeJob, { simulator, unit }: View): Promise<Examination> {
  const program = programOf(job, unit);
  const compiled = await simulator.compile(job, unit, programTexts(program), "check");
  const diagnostics = await inLightOfStandard(job, unit, compiled.diagnostics);
  return {
    job,
    simulator,
    program,
    compiled,
    diagnostics,
    runs: [],
    verdict: isLimitation(diagnostics) ? "unsupported" : "compile-error",
  };
}

/** Runs under each of the conditions until one does not pass. */
async function runAll(job: JudgeJob, built: Examination, conditions: Conditions[]): Promise<Examination> {
  const limit = pLimit(Math.max(1, availableParallelism() - 1));
  let hasFailed = false;
  const started = await Promise.all(
    conditions.map((each) =>
      limit(async () => {
        if (hasFailed) return [];
        const run = await simulate(job, built, each);
        const judged = judgeRun(job.snapshot.task, built.program, run, built.simulator.name);
        hasFailed ||= judged.verdict !== "pass";
        return [{ ...run, ...judged }];
      }),
    ),
  );
  const all = started.flat();
  const failed = all.find(({ verdict }) => verdict !== "pass");
  const runs = failed ? all.slice(0, all.indexOf(failed) + 1) : all;
  const shown = failed ?? runs[0];
  const note = failed && conditionsNote(job.snapshot.task, failed);
  const said = (shown?.diagnostics ?? []).map((found) =>
    note && isError(found) ? { ...found, hint: [note, found.hint].filter(Boolean).join(" ") } : found,
  );
  return {
    ...built,
    runs,
    verdict: shown?.verdict ?? "unsupported",
    diagnostics: [...built.compiled.diagnostics, ...said],
  };
}

/** It failed, and has no x, which the testbench expects. */
function lacksFourStates({ verdict, simulator, program }: Examination): boolean {
  return verdict === "fail" && !simulator.fourState && expectsUnknowns(program.unit);
}

/** One of those that passed made the same checks, and no x blinded it. */
function isCheckedBy(task: Task, { program }: Examination, passes: Examination[]): boolean {
  const textOf = ({ unit }: Examination["program"]): string => unit.parts.map(({ text }) => text).join("");
  return passes.some((other) => textOf(other.program) === textOf(program) && blindChecks(task, other).length === 0);
}

function conditionsNote(task: Task, { seed, powerup }: Conditions): string | undefined {
  if (isMadeUp(powerup)) {
    return `It passes when variables start at zero, but not at ${powerup}: look for a missing reset, or a testbench that reads a signal before it drives it. If they do start at zero, as in an FPGA or in plain Verilator, set \`powerup: zero\`.`;
  }
  return task.seeds.length > 1 ? `This was with seed ${seed}.` : undefined;
}

function checkFinish({ finish }: Task, { checkpoints, survey }: Program): void {
  const finishes = [
    ...checkpoints.filter(({ kind, inLibrary }) => kind === "finish" && !inLibrary),
    ...survey.exits.filter(({ statement }) => !endsRun(statement)),
  ];
  if (!finish || finishes.some(({ file, line }) => file === finish.file && line === finish.line)) return;
  const places = finishes.slice(0, 10).map(({ file, line }) => `${file}:${line}`);
  throw badInput(
    printable(`The task's finish is ${finish.file}:${finish.line}, where the testbench has no $finish or $stop.`),
    printable(places.length > 0 ? `Use one of: ${places.join(", ")}.` : "Remove `finish` from the task."),
  );
}
