import { EvalJournal } from "../../src/host/work/eval/journal.ts";
import { evalOptions } from "../../src/host/work/eval/options.ts";
import { planEval } from "../../src/host/work/eval/plan.ts";
import { reportOf } from "../../src/host/work/eval/report/scores.ts";
import { runDraws } from "../../src/host/work/eval/run-draws.ts";
import { resultOf } from "./counter-task.ts";
import { testJob } from "./home.ts";

/** A plan on tasks that have only a name and one file. */
export function planOf({ tasks = ["a", "b"], models = [{ model: "m" }], lab = "lab", text = "", ...flags } = {}) {
  const snapshot = { task: { folder: "/suite" }, files: new Map([["dut.sv", Buffer.from(text)]]), folders: [] };
  const suite = { kind: "tasks", path: "/suite", problems: tasks.map((name) => ({ name, snapshot })), leftOut: [] };
  return planEval(suite, models, evalOptions(flags), lab);
}

/** What solve gives for rounds with these verdicts. */
export function solvedBy(verdicts, { baseline = "fail", isConfirmed = true, ...more } = {}) {
  const rounds = verdicts.map((verdict, at) => ({ number: at + 1, result: resultOf(verdict), isConfirmed }));
  const verdict = verdicts.at(-1) ?? baseline;
  const costs = { rounds: rounds.length, tokens: { input: 100 * rounds.length, output: 10 }, seconds: 3 };
  return {
    outcome: { verdict, stopped: verdict === "pass" ? "pass" : "rounds", ...costs, ...more },
    field: { baseline: resultOf(baseline, "a reason"), attempts: [{ rounds }] },
  };
}

export const failure = (message = "The server is down.", exitCode = 3) =>
  solvedBy([], { stopped: "error", error: { message, remedy: "Start it.", exitCode } });

/** Runs a plan in `out`, with `answer` in place of the lab. `asked` has each run that was made. */
export async function runPlan(plan, out, answer, job = testJob()) {
  const books = { journal: await EvalJournal.open(out), errors: new Map(), changed: async () => {} };
  const asked = [];
  for (const candidate of plan.candidates) {
    const draws = plan.draws.filter((draw) => draw.candidate === candidate);
    await runDraws(job, draws, books, async ({ task, sample, options }) => {
      asked.push(`${task.problem.name}${sample}`);
      return answer({ task: task.problem.name, sample, ...options });
    });
  }
  return { asked, report: reportOf(plan, books.journal, books.errors, out) };
}
