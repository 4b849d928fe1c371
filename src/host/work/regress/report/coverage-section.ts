import { relative, resolve } from "node:path";
import {
  type CoverPoint,
  describeGap,
  formatCoverage,
  percentOf,
  summarizeCoverage,
} from "../../../../shared/check/coverage.ts";
import { grouped } from "../../../../shared/system/grouped.ts";
import { COVERAGE_KINDS } from "../../../../shared/task/schema.ts";
import { some } from "../../../../shared/text/some.ts";
import { type Markup, markup } from "../../../text/markup.ts";
import type { MergedCoverage } from "../coverage.ts";
import type { NamedTask } from "../tasks.ts";
import type { RegressReport } from "./report.ts";
import { UNMEASURED } from "./wording.ts";

/** Beyond this many lines in all, a file shows only those that have gaps. */
const MAX_LINES = 100_000;

/** The shares, and each source with its counts and gaps. */
export function coverageSection(report: RegressReport, tasks: NamedTask[], { all }: MergedCoverage): Markup {
  const summary = summarizeCoverage(all);
  const cards = COVERAGE_KINDS.map((kind) => {
    const { covered, total } = summary[kind];
    const tone = total === 0 ? "" : covered === total ? "yes" : "not-shown";
    return markup`<div class="card claim ${tone}">${kind}<strong>${total > 0 ? percentOf(summary[kind]) : "none"}</strong>${covered} of ${total} points</div>`;
  });
  const sources = new Map(
    tasks.flatMap(({ snapshot: { task, files } }) =>
      [...files].map(([name, bytes]) => [resolve(task.folder, name), bytes]),
    ),
  );
  let room = MAX_LINES;
  const files = [...grouped(all, ({ file }) => file)].map(([file, points]) => {
    const lines = new TextDecoder().decode(sources.get(file)).split(/\r?\n/);
    room -= lines.length;
    const name = relative(tasks.length === 1 ? (tasks[0]?.snapshot.task.folder ?? ".") : ".", file);
    return markup`<details><summary><code>${name}</code> <span class="soft">${formatCoverage(summarizeCoverage(points))}</span></summary>
<table class="source"><tbody>${annotated(lines, points, room >= 0)}</tbody></table></details>\n`;
  });
  const rows = report.tasks.flatMap(({ task, coverage }) =>
    coverage ? markup`<tr><th>${task}</th><td>${formatCoverage(coverage)}</td></tr>` : [],
  );
  return markup`<section id="coverage"><h2>Coverage</h2><div class="cards">${cards}</div><p class="soft">${UNMEASURED}</p>
${rows.length > 1 && markup`<table><tbody>${rows}</tbody></table>`}${files}</section>`;
}

function annotated(lines: string[], points: CoverPoint[], showsAll: boolean): Markup[] {
  const counts = new Map<number, number>();
  const gaps = new Map<number, Set<string>>();
  for (const point of points) {
    const { kind, line, count } = point;
    if (kind === "line") for (const at of [line, ...point.lines]) counts.set(at, Math.max(count, counts.get(at) ?? 0));
    if (count === 0) gaps.set(line, (gaps.get(line) ?? new Set<string>()).add(describeGap(point)));
  }
  return lines.flatMap((text, at) => {
    const [count, said] = [counts.get(at + 1), gaps.get(at + 1)];
    if (!showsAll && !said) return [];
    const tone = count === 0 ? "no" : said ? "not-shown" : count && "yes";
    const shown = text.slice(0, 500).replaceAll("\t", "    ");
    return markup`<tr class="${tone}"><td>${at + 1}</td><td>${count}</td><td>${shown}${said && markup`<small>${some([...said], 8)}</small>`}</td></tr>\n`;
  });
}
