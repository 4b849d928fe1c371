import { type CheckResult, isError } from "../../../shared/check/result.ts";
import { AirlabError } from "../../../shared/error.ts";
import { type TaskSnapshot, withEdits } from "../../../shared/task/snapshot.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { checkInBox } from "../check/ask-judge.ts";
import type { EvalJournal, Screening } from "./journal.ts";
import type { PlannedTask } from "./plan.ts";
import type { SuiteTask } from "./suites/suite.ts";

type Judge = (snapshot: TaskSnapshot, until?: "lint") => Promise<CheckResult>;

/** Puts each new task before the judge, in one lab that no agent enters. */
export async function screenAll(job: Job, site: Site, tasks: PlannedTask[], journal: EvalJournal): Promise<void> {
  const unseen = tasks.filter(({ key }) => !journal.get(key).screening);
  if (unseen.length === 0) return;
  await withThrowawayLab(job, site, { purpose: "check", ollama: false }, async ({ boxes }) => {
    const judge: Judge = (snapshot, until) => checkInBox(boxes.workbench, snapshot, { until, signal: job.signal });
    for (const [at, { key, problem }] of unseen.entries()) {
      job.progress({ type: "step", text: `Checking task ${at + 1} of ${unseen.length}: ${problem.name}` });
      await journal.add(key, { screening: await screen(problem, judge) });
    }
  });
}

/** A suite's reference must pass. A task with none is only linted, which shows a library that the lab lacks. */
export async function screen({ name: task, snapshot, reference }: SuiteTask, judge: Judge): Promise<Screening> {
  if (!reference) {
    await judge(snapshot, "lint").catch((error) => {
      throw error instanceof AirlabError
        ? new AirlabError(`${task}: ${error.message}`, error.remedy, error.exitCode)
        : error;
    });
    return { task };
  }
  const answered = withEdits(snapshot, new Map(snapshot.task.edit.map((file) => [file, reference.design])));
  const faults: string[] = [];
  for (const simulator of reference.simulators) {
    const { verdict, diagnostics } = await judge(judgedBy(answered, simulator));
    if (verdict === "pass") return { task, simulator };
    const why = diagnostics.find(isError)?.message.split("\n", 1)[0]?.slice(0, 200);
    faults.push(`${verdict} on ${simulator}${why ? ` (${why})` : ""}`);
  }
  return { task, reason: `its own reference does not pass: ${faults.join("; ")}` };
}

export function judgedBy(snapshot: TaskSnapshot, simulator: Screening["simulator"]): TaskSnapshot {
  return simulator ? { ...snapshot, task: { ...snapshot.task, simulators: [simulator] } } : snapshot;
}
