import { printable } from "../../../../shared/text/printable.ts";
import { nodeLines } from "../../results/nodes.ts";
import { columnsOf, intervalOf, percent, type ScoreColumn, unfinished } from "./columns.ts";
import type { EvalReport } from "./scores.ts";

/** For people. The model comes last, since the width of its name on a screen is not known. */
export function formatReport(report: EvalReport): string {
  const { suite, models, error, files } = report;
  const columns = columnsOf(report).map(({ title, of }) => {
    const cells = [title, ...models.map((score) => cellOf(of(score)))];
    return cells.map((cell) => cell.padEnd(Math.max(...cells.map(({ length }) => length))));
  });
  const names = ["model", ...models.map(({ model }) => printable(model))];
  return [
    ...suite.leftOut.map(({ name, reason }) => printable(`Left out: ${name}: ${reason}`)),
    ...names.map((name, row) => [...columns.map((cells) => cells[row]), name].join("  ")),
    "In brackets, a 95% interval over tasks. Rounds, tokens and seconds are means for a sample.",
    ...nodeLines(report.nodes ?? []).map(printable),
    `Page: ${files.html}`,
    `JSON: ${files.json}`,
    error && `${error.message}\n${error.remedy}`,
    unfinished(report),
  ]
    .filter(Boolean)
    .join("\n");
}

function cellOf(value: ReturnType<ScoreColumn["of"]>): string {
  if (!value) return "-";
  return typeof value === "string" ? value : `${percent(value.value)} (${intervalOf(value)})`;
}
