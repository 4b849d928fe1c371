import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { type Diagnostic, finding, isError, type TaskVerdict } from "../../shared/check/result.ts";
import { badInput } from "../../shared/error.ts";
import type { Task } from "../../shared/task/schema.ts";
import { printable } from "../../shared/text/printable.ts";
import { type Admission, isLimitation, type View } from "./admit.ts";
import { instrument } from "./instrument/instrument.ts";
import { type Program, programTexts } from "./instrument/program.ts";
import type { JudgeJob } from "./job.ts";
import { testbenchNeedsFourStates } from "./rules/opinions.ts";
import { judgeRun, type RunVerdict } from "./rules/run-verdict.ts";
import { type Run, type Simulation, simulate } from "./run/simulate.ts";
import { cachedSecret } from "./simulators/cache.ts";
import type { Conditions } from "./simulators/simulator.ts";

/** What one simulator made of the task. */
export interface Examination extends Simulation {
  verdict: TaskVerdict;
  diagnostics: Diagnostic[];
  /** In order, up to the first that did not pass. */
  runs: (Run & RunVerdict)[];
}

/** Compiles and runs on every simulator at once, and sets aside those that turn out unable to give an opinion. */
export async function examineAll(
  job: JudgeJob,
  views: View[],
): Promise<{ examined: Examination[]; aside: Admission["aside"] }> {
  const { task } = job.snapshot;
  job.progress({ type: "step", text: `Simulating with ${views.map(({ simulator }) => simulator.name).join(" and ")}` });
  const pending = views.map(async (view) => {
    const built = await compileView(job, view);
    const { name, fourState } = view.simulator;
    // Icarus has no way to set a seed, so its runs would all be the same.
    const seeds = name === "icarus" ? task.seeds.slice(0, 1) : task.seeds;
    const conditions = seeds.map((seed): Conditions => ({ seed, powerup: fourState ? "unknown" : "zero" }));
    return built.diagnostics.some(isError) ? built : runAll(job, built, conditions);
  });
  await Promise.allSettled(pending);
  const all = await Promise.all(pending);

  const passes = all.filter(({ verdict }) => verdict === "pass");
  const hasRun = all.some(({ runs }) => runs.length > 0);
  const examined: Examination[] = [];
  const aside: Admission["aside"] = [];
  for (const one of all) {
    const { simulator, verdict, diagnostics } = one;
    if (verdict === "unsupported" || (verdict === "compile-error" && hasRun && simulator.name !== "verilator")) {
      aside.push({ simulator, reasons: diagnostics.filter(isError) });
    } else if (verdict === "fail" && needsFourStates(one, passes)) {
      aside.push({ simulator, reasons: [finding("unsupported", "It has no x, which this testbench relies on.")] });
    } else examined.push(one);
  }

  // With no x anywhere, a missing reset shows only if registers start at other values too.
  const [only] = examined;
  if (examined.length > 1 || only?.verdict !== "pass" || only.simulator.fourState || task.powerup === "zero") {
    return { examined, aside };
  }
  const [seed = 1] = task.seeds;
  const again = await runAll(job, only, [
    { seed, powerup: "one" },
    { seed, powerup: "random" },
  ]);
  return { examined: [{ ...(again.verdict === "pass" ? only : again), runs: [...only.runs, ...again.runs] }], aside };
}

/** Compiles a view. Nothing has run yet, so at best the verdict is `unsupported`. */
async function compileView(job: JudgeJob, { simulator, unit }: View): Promise<Examination> {
  const { task } = job.snapshot;
  const program = instrument(unit, task, cachedSecret());
  checkFinish(task, program);
  const compiled = await simulator.compile(job, unit, programTexts(program), "check");
  const { diagnostics } = compiled;
  return {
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

/** Both ran the same checks, and the testbench depends on x, which the one that failed does not have. */
function needsFourStates({ simulator, program }: Examination, passes: Examination[]): boolean {
  const textOf = ({ unit }: Examination["program"]): string => unit.parts.map(({ text }) => text).join("");
  return (
    !simulator.fourState &&
    passes.some((other) => textOf(other.program) === textOf(program)) &&
    testbenchNeedsFourStates(program.unit)
  );
}

function conditionsNote(task: Task, { seed, powerup }: Conditions): string | undefined {
  if (powerup === "one" || powerup === "random") {
    return `It passes when variables start at zero, but not at ${powerup}: look for a missing reset.`;
  }
  return task.seeds.length > 1 ? `This was with seed ${seed}.` : undefined;
}

function checkFinish({ finish }: Task, { checkpoints }: Program): void {
  const finishes = checkpoints.filter(({ kind, inLibrary }) => kind === "finish" && !inLibrary);
  if (!finish || finishes.some(({ file, line }) => file === finish.file && line === finish.line)) return;
  const places = finishes.slice(0, 10).map(({ file, line }) => `${file}:${line}`);
  throw badInput(
    printable(`The task's finish is ${finish.file}:${finish.line}, where the testbench has no $finish.`),
    printable(places.length > 0 ? `Use one of: ${places.join(", ")}.` : "Remove `finish` from the task."),
  );
}
