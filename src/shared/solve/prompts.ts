import { formatDigest } from "../check/report.ts";
import { type CheckResult, isError } from "../check/result.ts";
import { listedFiles } from "../task/schema.ts";
import type { TaskSnapshot } from "../task/snapshot.ts";
import type { Turn } from "./worker.ts";

/** Quoting small files spares a slow model a step. */
const QUOTED_BYTES = 4000;
const PATCH_CHARACTERS = 6000;
const LISTED = 20;

type Paragraph = string | false | undefined;
export const paragraphs = (...all: Paragraph[]): string => all.filter(Boolean).join("\n\n");
export const list = (paths: string[]): string =>
  paths.slice(0, LISTED).join(", ") + (paths.length > LISTED ? ` and ${paths.length - LISTED} more` : "");
export const goalOf = ({ task }: TaskSnapshot): string => `Goal: ${task.goal?.trim() || "Make the task's check pass."}`;
export const advised = (advice?: string): Paragraph => advice && `A reviewer advises: ${advice}`;

export function gradingRules({ task }: TaskSnapshot): Paragraph {
  const mayEdit = (paths: string[]): boolean => paths.some((path) => task.edit.includes(path));
  return paragraphs(
    mayEdit(task.assertions) &&
      "Each assertion must fire under the testbench, and catch bugs that are injected into the design.",
    mayEdit(task.testbench) && task.coverage && "The testbench must drive the design into what is not covered yet.",
    mayEdit(task.testbench) &&
      Boolean(task.mutation) &&
      task.assertions.length === 0 &&
      "The testbench must compare outputs with expected values, so that it fails when a bug is injected into the design.",
  );
}

export function firstPrompt(snapshot: TaskSnapshot, result: CheckResult, advice?: string): string {
  const { task, files } = snapshot;
  const fixed = listedFiles(task).filter((path) => !task.edit.includes(path));
  const hidden = fixed.filter((path) => !files.has(path));
  const isSmall = task.edit.reduce((sum, path) => sum + (files.get(path)?.length ?? 0), 0) <= QUOTED_BYTES;
  return paragraphs(
    goalOf(snapshot),
    `You may change: ${list(task.edit)}\nRead only: ${list(fixed.filter((path) => files.has(path))) || "none"}`,
    hidden.length > 0 && `Only the judge has ${list(hidden)}, so the simulator tools cannot run this task.`,
    gradingRules(snapshot),
    ...(isSmall ? task.edit.map((path) => `${path}:\n\`\`\`\n${files.get(path)?.toString().trim()}\n\`\`\``) : []),
    formatDigest(result),
    advised(advice),
    "Make the change with a tool. When you stop, the judge checks the files.",
  );
}

export interface Feedback {
  result: CheckResult;
  turn: Turn;
  restored: string[];
  refusals: string[];
  hasChanged: boolean;
  advice?: string;
}

const CUTS = {
  loop: "You were stopped, because you repeated calls and got the same answers. Try something different.",
  steps: "You were stopped, because you took too many steps.",
  stopped: undefined,
};

export function nextPrompt(
  { task }: TaskSnapshot,
  { result, turn, restored, refusals, hasChanged, advice }: Feedback,
): string {
  return paragraphs(
    "The judge has checked the files, and the task does not pass.",
    turn.cut && CUTS[turn.cut],
    restored.length > 0 &&
      `These were put back: ${list(restored)}. The judge takes only ${list(task.edit)} from you, as plain text files.`,
    refusals.join(" "),
    !hasChanged && `You did not change ${list(task.edit)}. Words change nothing: call the edit tool.`,
    formatDigest(result),
    advised(advice),
  );
}

export function objectionPrompt(objection: string): string {
  return paragraphs(`The check passes, but a reviewer objects: ${objection}`, "If that is right, improve the fix.");
}

/** The question for the reviewer about a result, if it has more than one reading. */
export function triagePrompt(snapshot: TaskSnapshot, result: CheckResult): string | undefined {
  const distinct = new Set(result.diagnostics.filter(isError).map(({ file, line }) => `${file}:${line}`));
  const question =
    result.verdict === "disagree"
      ? "The simulators disagree. Which one shows the real fault, and what is it?"
      : distinct.size > 1 && "Which of these errors should be fixed first, and why?";
  return question ? paragraphs(question, goalOf(snapshot), formatDigest(result)) : undefined;
}

export function reviewPrompt(snapshot: TaskSnapshot, before: CheckResult, patch: string): string {
  return paragraphs(
    "Does this fix answer the diagnostic? Start with OK or OBJECT:",
    goalOf(snapshot),
    `Before the fix:\n${formatDigest(before)}`,
    `The fix:\n${patch.slice(0, PATCH_CHARACTERS)}`,
  );
}

/** The reason, if a review objects. No answer of a reviewer means anything else. */
export function objectionIn(review: string): string | undefined {
  return /^[\s*_#>]{0,10}OBJECT(?:ION)?\b[\s*_:.-]*(.*)/ims.exec(review)?.[1]?.trim().replace(/^$/, "No reason given.");
}
