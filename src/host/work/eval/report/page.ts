import { htmlPage } from "../../../text/html-page.ts";
import { Markup, markup } from "../../../text/markup.ts";
import { nodesSection } from "../../results/nodes.ts";
import { columnsOf, intervalOf, percent, type ScoreColumn, settingsOf, unfinished } from "./columns.ts";
import { countOf, type EvalReport, type ModelScore, type TaskScore } from "./scores.ts";

const OWN_STYLE = new Markup(`
#models tbody th { width: auto; min-width: 9rem; }
#models td { white-space: nowrap; }
.range { position: relative; width: 4.5rem; height: .5rem; margin-top: .2rem; background: var(--line); }
.range i { position: absolute; height: 100%; background: var(--soft); }
#grid table { table-layout: fixed; min-width: 30rem; }
#grid td { padding-left: .6rem; border-left: 5px solid var(--tone, var(--line)); }
#grid td b { color: var(--tone); }
#grid .yes { background: #e9f5ec; }
#grid .not-shown { background: #fdf5e1; }
`);
const KINDS = { tasks: "Tasks", "verilog-eval": "VerilogEval", rtllm: "RTLLM" };

/** One page with no script, which loads nothing. */
export function renderPage(report: EvalReport): string {
  const { suite, models, error } = report;
  const columns = columnsOf(report);
  const trouble = [error?.message, unfinished(report)].filter(Boolean).join(" ");
  const body = markup`<header><h1>Model evaluation</h1>
<p class="soft">${KINDS[suite.kind]} in <code>${suite.path}</code>, with <code>${settingsOf(report)}</code></p></header>
<main>${trouble && markup`<p id="trouble" class="card no">${trouble}</p>`}
<section id="models"><h2>Models</h2><div class="scroll"><table>
<thead><tr><th>model</th>${columns.map(({ title }) => markup`<th>${title}</th>`)}</tr></thead>
<tbody>${models.map((score) => modelRow(score, columns))}</tbody></table></div>
<p class="soft">Below each share is its 95% interval over tasks. Where two overlap widely, the suite does not tell
those models apart.</p>
<small>${columns.map(({ title, meaning }) => markup`<b>${title}</b>: ${meaning}. `)}</small></section>
<section id="grid"><h2>Tasks</h2><div class="scroll"><table>
<thead><tr><th>task</th>${models.map(({ model }) => markup`<th>${model}</th>`)}</tr></thead>
<tbody>${suite.tasks.map((task, at) => markup`<tr><th>${task}</th>${models.map(({ results }) => taskCell(results[at]))}</tr>`)}</tbody>
</table></div></section>
${
  suite.leftOut.length > 0 &&
  markup`<section id="left-out"><h2>Left out of the scores</h2><table><tbody>
${suite.leftOut.map(({ name, reason }) => markup`<tr><th>${name}</th><td>${reason}</td></tr>`)}</tbody></table></section>`
}
${nodesSection(report.nodes ?? [])}</main>`;
  return htmlPage("airlab eval", body, OWN_STYLE);
}

function modelRow(score: ModelScore, columns: ScoreColumn[]): Markup {
  const origin = [score.server, score.digest?.replace("sha256:", "").slice(0, 12)].filter(Boolean).join(" ");
  const cells = columns.map(({ of }) => markup`<td>${figure(of(score))}</td>`);
  return markup`<tr><th>${score.model}<small>${origin}</small></th>${cells}</tr>\n`;
}

function figure(value: ReturnType<ScoreColumn["of"]>): Markup {
  if (!value || typeof value === "string") return markup`${value ?? "-"}`;
  const bar = `left: ${percent(value.low)}; width: ${percent(value.high - value.low)}`;
  return markup`<b>${percent(value.value)}</b><small>${intervalOf(value)}</small><div class="range"><i style="${bar}"></i></div>`;
}

function taskCell(result?: TaskScore): Markup {
  if (!result?.complete) return markup`<td>no result<small>${result?.error?.message}</small></td>`;
  const { samples, baseline } = result;
  const solved = countOf(samples, "solved");
  const tone = solved === 0 ? "no" : solved === samples.length ? "yes" : "not-shown";
  const notes = [
    solved > 0 && `${countOf(samples, "passedFirst")} in round 1`,
    baseline.length > 0 && `baseline ${countOf(baseline, "solved")}`,
    ...new Set(samples.filter((sample) => !sample.solved).map(({ verdict, stopped }) => verdict ?? stopped)),
  ];
  return markup`<td class="${tone}"><b>${solved} of ${samples.length}</b> solved<small>${notes.filter(Boolean).join(", ")}</small></td>`;
}
