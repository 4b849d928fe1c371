import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import { compilePattern } from "../../../shared/task/pattern.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { withoutColours } from "../../../shared/text/printable.ts";
import { failureIn } from "../bench/failure-words.ts";
import type { Survey } from "../bench/survey.ts";
import type { Footprints } from "../run/footprints.ts";
import type { Listening, Report } from "../run/transcript.ts";

/** What Verilator, Icarus and UVM put before the text of an $info or a `uvm_info. */
const PREFIX =
  /^(\[\d+\] (-Info|%Warning): \S+ \S+: |(INFO|WARNING): airlab_part\S+ |UVM_INFO .*?@ [^:]*: \S+ \[[^\]]*\] )/;
const MAX_READ = 4000;

/** Tells whether a line reports a failure, given the speakers that have a share in it. */
export function failureReader(task: Task, { speakers }: Survey): Listening["reportIn"] {
  const excuses = task.excuse.map(compilePattern);
  const pass = task.pass === undefined ? undefined : compilePattern(task.pass);
  return (line, indexes) => {
    const text = withoutColours(line.slice(0, MAX_READ)).replace(PREFIX, "");
    const voices = indexes.flatMap((index) => speakers[index] ?? []);
    const speaker = failureIn(text, voices);
    // The pass pattern vouches for its own words: not for the rest of the line, nor for a count beside them.
    const rest = pass ? text.replace(pass, "§") : text;
    const isVouched = rest !== text && !/\d +§|§[ :=]+\d/.test(rest) && !failureIn(rest, voices);
    if (!speaker || isVouched) return undefined;
    const isExcused = excuses.some((excuse) => excuse.test(text));
    return { speaker: indexes[voices.indexOf(speaker)] ?? 0, text: text.trim().slice(0, 500), isExcused };
  };
}

export function printedFaults({ speakers }: Survey, reports: Report[]): Diagnostic[] {
  return reports.map(({ speaker, text, isExcused, place: inC }) => {
    const { file, line, column, statement } = speakers[speaker] ?? {};
    const place = { file, line, column, ...inC, confidence: "medium" } as const;
    if (isExcused) return finding("excused", `The task excuses this line: ${text}`, { ...place, severity: "note" });
    const who = statement?.procedure.origin.role === "design" ? "design" : "testbench";
    const hint = "If a good run prints this too, list some of its words under `excuse`, or give --excuse.";
    return finding("printed-failure", `The ${who} reported a failure: ${text}`, { ...place, hint });
  });
}

/** What was printed under a failed comparison, in words that airlab does not know. It may be only a trace. */
export function unreadRemarks({ speakers }: Survey, { spoken }: Footprints): Diagnostic[] {
  const hint = "If it reports a failure, name its words with `fail`. If not, `excuse` ends this warning.";
  return speakers
    .filter(({ isUnread }, index) => isUnread && spoken.has(index))
    .map(({ file, line, column }) =>
      finding("unread-report", "This was printed because two values differ, and was not counted as a failure.", {
        file,
        line,
        column,
        hint,
        severity: "warning",
      }),
    );
}
