import { dirname, relative } from "node:path";
import { formatDiagnostic } from "../../../../shared/check/report.ts";
import { isError } from "../../../../shared/check/result.ts";
import { htmlPage } from "../../../text/html-page.ts";
import { Markup, markup } from "../../../text/markup.ts";
import { nodesSection } from "../../results/nodes.ts";
import type { MergedCoverage } from "../coverage.ts";
import type { NamedTask } from "../tasks.ts";
import { coverageSection } from "./coverage-section.ts";
import { drawPicture } from "./picture.ts";
import type { FailureGroup, RegressReport, RegressRun } from "./report.ts";
import { headlineOf, placeText, runsByTest, runsText, titleOf } from "./wording.ts";

const OWN_STYLE = new Markup(`
pre { font: .85rem/1.4 ui-monospace, monospace; margin: .5rem 0; overflow-x: auto; }
.seeds a, .seeds span { display: inline-block; min-width: 2.1rem; margin: 0 2px 2px 0; padding: 0 .25rem; text-align: center;
  font: .75rem/1.6 ui-monospace, monospace; text-decoration: none; color: var(--tone); border: 1px solid var(--tone); }
.seeds .yes { background: #e9f5ec; border-color: transparent; }
.seeds .no { background: var(--no); color: #fff; }
.seeds .not-shown { border-style: dashed; }
#matrix tbody th { width: 24%; }
.group { margin-top: .9rem; }
.group h3 { margin-top: 0; }
.group th { width: 6rem; }
.command { user-select: all; }
.picture text { font: 12px ui-monospace, monospace; fill: var(--ink); }
.picture path { fill: none; stroke: var(--ink); }
.picture .unknown { fill: #f6d5d2; stroke: var(--no); }
.picture .moment { stroke: var(--no); stroke-width: 2; stroke-dasharray: 4 3; }
.picture .axis { fill: var(--soft); font-size: 10px; }
summary { cursor: pointer; }
summary.mark { width: auto; }
.source { font: .8rem/1.35 ui-monospace, monospace; }
.source td { padding: 0 .6rem 0 0; border: 0; white-space: pre-wrap; }
.source td:nth-child(-n+2) { width: 1%; text-align: right; white-space: nowrap; color: var(--soft); }
.source .yes { background: #e9f5ec; }
.source .no { background: #fbe4e2; }
.source .not-shown { background: #fdf5e1; }
.source small { font-family: system-ui, sans-serif; color: var(--no); }
`);
const TONES = { pass: "yes", fail: "no", incomplete: "not-shown" };
const MAX_CELLS = 20_000;
const MAX_GROUPS = 200;

/** One page with no script, which loads nothing. Its links to logs are relative, so the folder can be moved. */
export function renderPage(report: RegressReport, tasks: NamedTask[], coverage?: MergedCoverage): string {
  const { verdict, groups, seconds } = report;
  const hidden = groups.length - MAX_GROUPS;
  const body = markup`<header><h1>Regression</h1><p class="soft">${new Date().toISOString().slice(0, 16).replace("T", " ")} UTC, in ${seconds.toFixed(1)} s</p>
<div class="cards"><div id="verdict" class="card claim ${TONES[verdict]}"><strong>${verdict}</strong>${headlineOf(report)}</div></div></header>
<main>${matrixOf(report)}
${
  groups.length > 0 &&
  markup`<section id="failures"><h2>Failures, by their first error</h2>${groups.slice(0, MAX_GROUPS).map((group, at) => groupOf(report, group, at))}
${hidden > 0 && markup`<p>${hidden} more are in results.json.</p>`}</section>`
}
${notesOf(report)}
${coverage && coverageSection(report, tasks, coverage)}
${nodesSection(report.nodes)}</main>`;
  return htmlPage(`airlab regress: ${verdict}`, body, OWN_STYLE);
}

const hrefOf = ({ files }: RegressReport, file: string): string =>
  `./${relative(dirname(files.html), file).split("/").map(encodeURIComponent).join("/")}`;

function matrixOf(report: RegressReport): Markup {
  const room = Math.max(20, Math.floor(MAX_CELLS / report.tests.length));
  const cell = ({ seed, verdict, log, group }: RegressRun): Markup => {
    if (!log) return markup`<span class="not-shown" title="not run">${seed}</span>`;
    const title = group === undefined ? verdict : `${verdict}: failure ${group + 1}`;
    return markup`<a class="${verdict === "pass" ? "yes" : "no"}" title="${title}" href="${hrefOf(report, log)}">${seed}</a>`;
  };
  const rows = runsByTest(report).map(([tally, own]) => {
    const { passed, failed, notRun } = tally;
    const rank = ({ verdict }: RegressRun): number => ["not-run", "pass"].indexOf(verdict);
    const shown = own.length > room ? own.toSorted((a, b) => rank(a) - rank(b)).slice(0, room) : own;
    const counts = [`${passed} passed`, failed > 0 && `${failed} failed`, notRun > 0 && `${notRun} not run`].filter(
      Boolean,
    );
    return markup`<tr><th>${titleOf(report, tally)}<small>${counts.join(", ")}</small></th>
<td class="seeds">${shown.map(cell)}${shown.length < own.length && markup`<small>and ${own.length - shown.length} more</small>`}</td></tr>\n`;
  });
  return markup`<section id="matrix"><h2>Tests and seeds</h2><table><tbody>${rows}</tbody></table>
<p class="soft">Each seed leads to its log. A filled one failed, and a dashed one was not run.</p></section>`;
}

function groupOf(report: RegressReport, { count, shortest, error, picture }: FailureGroup, index: number): Markup {
  const { task, seed, verdict, time, log, waves, command } = shortest;
  const links = Object.entries({ log, waves }).map(
    ([name, file]) => file && markup` <a href="${hrefOf(report, file)}">${name}</a>`,
  );
  return markup`<div id="failure-${index + 1}" class="card group no"><h3>${index + 1}. ${`${task} ${placeText(error)}`.trim()}: ${verdict} in ${runsText(count)}</h3>
<pre>${formatDiagnostic(error)}</pre><table><tbody>
<tr><th>shortest</th><td>${titleOf(report, shortest)}, seed ${seed}${time && `, at time ${time}`}:${links.map((link) => link || false)}</td></tr>
<tr><th>repeat</th><td><code class="command">${command}</code></td></tr></tbody></table>
${picture && markup`<div class="scroll">${drawPicture(picture)}</div>`}</div>\n`;
}

function notesOf({ tasks }: RegressReport): Markup | false {
  const cards = tasks
    .filter(({ diagnostics }) => diagnostics.length > 0)
    .map(({ task, diagnostics }) => {
      const texts = diagnostics.map((found) => markup`<pre>${formatDiagnostic(found)}</pre>`);
      return markup`<div class="card group ${diagnostics.some(isError) && "no"}"><h3>${task}</h3>${texts}</div>\n`;
    });
  return cards.length > 0 && markup`<section id="notes"><h2>Of each task as a whole</h2>${cards}</section>`;
}
