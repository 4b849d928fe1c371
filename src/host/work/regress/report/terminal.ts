import { formatCoverage } from "../../../../shared/check/coverage.ts";
import { formatDiagnostic } from "../../../../shared/check/report.ts";
import { isError } from "../../../../shared/check/result.ts";
import { printable } from "../../../../shared/text/printable.ts";
import { asRanges } from "../../../../shared/text/ranges.ts";
import { some } from "../../../../shared/text/some.ts";
import { nodeLines } from "../../results/nodes.ts";
import type { FailureGroup, RegressReport } from "./report.ts";
import { headlineOf, runsByTest, runsText, titleOf } from "./wording.ts";

const SHOWN_GROUPS = 10;
const SHOWN_TESTS = 50;
const SHOWN_NOTES = 12;

/** For people. The verdict is the last line. */
export function formatRegression(report: RegressReport): string {
  const { groups, coverage, files, verdict, runs, tasks } = report;
  const hidden = groups.length - SHOWN_GROUPS;
  const mayGoOn =
    runs.some((run) => run.verdict === "not-run") && !tasks.some(({ diagnostics }) => diagnostics.some(isError));
  return [
    ...groups.slice(0, SHOWN_GROUPS).map((group, at) => groupText(report, group, at)),
    hidden > 0 && `${hidden} more kinds of failure are in the report.\n`,
    ...taskNotes(report),
    `${table(report)}\n`,
    coverage && `coverage: ${formatCoverage(coverage)}`,
    ...nodeLines(report.nodes).map(printable),
    `report: ${printable(files.html)}`,
    mayGoOn && "The same command makes the runs that are left.",
    `${verdict}: ${headlineOf(report)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function groupText(report: RegressReport, { count, shortest, error }: FailureGroup, index: number): string {
  const { seed, time, log, waves, command, verdict } = shortest;
  const details = [
    `shortest: ${titleOf(report, shortest)}, seed ${seed}${time ? `, at time ${time}` : ""}`,
    `log:      ${log}`,
    waves && `waves:    ${waves}`,
    `repeat:   ${command}`,
  ];
  const title = `Failure ${index + 1}: ${runsText(count)} of ${printable(shortest.task)} (${verdict})`;
  return [
    title,
    formatDiagnostic(error),
    ...details.flatMap((line) => (line ? `    ${printable(line)}` : [])),
    "",
  ].join("\n");
}

/** Every error of a task's own, and the first of the notes that bear on what its verdict means. */
function taskNotes({ tasks }: RegressReport): string[] {
  const all = tasks.flatMap(({ task, diagnostics }) => diagnostics.map((found) => ({ task, found })));
  const notes = all.filter(
    ({ found }) => !isError(found) && found.code !== "set-aside" && found.code !== "skipped-option",
  );
  const shown = [...all.filter(({ found }) => isError(found)), ...notes.slice(0, SHOWN_NOTES)];
  return [
    ...shown.map(({ task, found }) => `${tasks.length > 1 ? `${printable(task)}: ` : ""}${formatDiagnostic(found)}\n`),
    ...(notes.length > SHOWN_NOTES ? [`${notes.length - SHOWN_NOTES} more notes are in the report.\n`] : []),
  ];
}

/** The names come last, since their width on a screen is not known. */
function table(report: RegressReport): string {
  const rows = runsByTest(report).map(([tally, own]) => {
    const { passed, failed, notRun, seconds } = tally;
    const seeds = (wanted: RegExp, title: string): string[] => {
      const ranges = asRanges(own.filter(({ verdict }) => wanted.test(verdict)).map(({ seed }) => seed));
      return ranges.length > 0 ? [`${title} ${some(ranges, 12)}`] : [];
    };
    const lists = [
      ...seeds(/^pass$/, "passed"),
      ...seeds(/^(?!pass$|not-run$|unsupported$)/, "failed"),
      ...seeds(/^unsupported$/, "not judged"),
      ...seeds(/^not-run$/, "not run"),
    ];
    const cells = [`${passed}`, `${failed}`, `${notRun}`, seconds.toFixed(1)];
    return { cells, name: `${printable(titleOf(report, tally))}: ${lists.join("; ")}`, isClean: failed + notRun === 0 };
  });
  const shown = rows.length > SHOWN_TESTS ? rows.filter(({ isClean }) => !isClean).slice(0, SHOWN_TESTS) : rows;
  const lines = [{ cells: ["pass", "fail", "not run", "seconds"], name: "test and seeds" }, ...shown];
  const widthOf = (column: number): number => Math.max(...lines.map(({ cells }) => cells[column]?.length ?? 0));
  return [
    ...lines.map(({ cells, name }) =>
      [...cells.map((cell, column) => cell.padStart(widthOf(column))), name].join("  "),
    ),
    ...(shown.length < rows.length ? [`${rows.length - shown.length} more tests are in the report.`] : []),
  ].join("\n");
}
