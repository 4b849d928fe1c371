import { formatDiagnostic } from "../../../shared/check/report.ts";
import { isError } from "../../../shared/check/result.ts";
import { STALL_ROUNDS } from "../../../shared/solve/standing.ts";
import { shellWord } from "../../../shared/text/shell-quote.ts";
import type { SolveOutcome } from "./outcome.ts";

const STOPS: Record<SolveOutcome["stopped"], string> = {
  pass: "confirmed in a fresh container",
  rounds: "stopped at the limit on rounds",
  time: "stopped at the limit on time",
  stall: `stalled, with nothing new in ${STALL_ROUNDS} fresh starts`,
  unsupported: "no edit can make it pass here",
  interrupted: "interrupted",
  error: "could not go on",
};
const MODES = { tools: "tools", text: "text (no tools)", plain: "plain (one request)" };
const SHOWN_ERRORS = 3;

const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** What `solve --json` prints. With several tasks, the top fields are those of the first that did not succeed. */
export function summaryOf(tasks: SolveOutcome[]) {
  const lead = tasks.find(({ stopped }) => stopped !== "pass") ?? tasks[0];
  const rounds = tasks.reduce((sum, task) => sum + task.rounds, 0);
  return {
    format: 1,
    verdict: lead?.verdict ?? null,
    rounds,
    stopped: lead?.stopped,
    mode: lead?.mode,
    error: lead?.error,
    tasks,
  };
}

/** For people. One task ends with its verdict, and several with a table. */
export function formatOutcomes(outcomes: SolveOutcome[]): string {
  if (outcomes.length === 1) return outcomes.map(describe).join();
  return [...outcomes.map((outcome) => `== ${outcome.task}\n${describe(outcome)}`), table(outcomes)].join("\n\n");
}

function describe(outcome: SolveOutcome): string {
  const { verdict, rounds, stopped, changed, patch, unjudged, objection, diagnostics, error, record, mode, repairs } =
    outcome;
  const isUntouched = stopped === "pass" && rounds === 0;
  const files = changed.length > 0 ? `Changed: ${changed.join(", ")}` : "Your files were not changed.";
  return [
    ...diagnostics.filter(isError).slice(0, SHOWN_ERRORS).map(formatDiagnostic),
    objection && `The reviewer objects: ${objection}`,
    files,
    patch &&
      changed.length === 0 &&
      `The best attempt: patch --binary -p1 -d ${shellWord(patch.folder)} < ${shellWord(patch.file)}`,
    ...unjudged.map((file) => `Work that was not judged: ${file}`),
    mode && `Mode: ${MODES[mode]}${repairs > 0 ? `, with ${plural(repairs, "repair")} to the model's replies` : ""}`,
    record && `Record: ${record}`,
    error && `${error.message}\n${error.remedy}`,
    isUntouched
      ? "pass: it passed already"
      : `${verdict ?? "no verdict"} after ${plural(rounds, "round")}: ${STOPS[stopped]}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The task comes last, since the width of its name on a screen is not known. */
function table(outcomes: SolveOutcome[]): string {
  const rows = [
    ["verdict", "stopped", "rounds", "seconds", "tokens", "task"],
    ...outcomes.map(({ verdict, stopped, rounds, seconds, tokens, task }) =>
      [verdict ?? "-", stopped, rounds, Math.round(seconds), tokens.input + tokens.output, task].map(String),
    ),
  ];
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(width(column))).join("  "));
  const passed = outcomes.filter(({ stopped }) => stopped === "pass").length;
  return [...lines.map((line) => line.trimEnd()), `${passed} of ${outcomes.length} tasks pass`].join("\n");
}
