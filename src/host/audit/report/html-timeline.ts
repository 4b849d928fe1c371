import { describeAttempt } from "../../lab/traffic/describe-attempt.ts";
import { type Markup, markup } from "../../text/markup.ts";
import type { AuditReport } from "./schema.ts";
import { seconds } from "./summary.ts";

/** Each step as a bar, and each attempt as a mark that links to its row, on one scale of time. */
export function timeline({ started, ended, exercised, attempts }: AuditReport): Markup {
  const percent = (time: number): number =>
    Math.min(99.7, Math.max(0, (100 * (time - started)) / Math.max(1, ended - started)));
  const place = (from: number, to: number): string =>
    `left:${percent(from).toFixed(2)}%;width:${(percent(to) - percent(from)).toFixed(2)}%`;
  const steps = exercised.map(
    (step) => markup`<tr><th>${step.title}${!step.ok && " (failed)"}</th>
<td><div class="track"><i class="${step.ok ? "yes" : "no"}" style="${place(step.started, step.ended)}"></i></div></td>
<td class="tight soft">${seconds(step.ended - step.started)}</td></tr>`,
  );
  const marks = attempts.map(
    (attempt, index) =>
      markup`<a href="#attempt-${index + 1}" title="${describeAttempt(attempt)}">${[
        ...new Set([attempt.first, attempt.last]),
      ].map((time) => markup`<i class="no" style="${place(time, time)}"></i>`)}</a>`,
  );
  return markup`<table class="timeline">
<thead><tr><th>Step</th><th>From the start of the audit to its end</th><td class="tight soft">${seconds(ended - started)}</td></tr></thead>
<tbody>${steps}
<tr><th><b>Attempts</b></th><td><div class="track">${marks}</div></td><td class="soft">${attempts.length || "none"}</td></tr>
</tbody></table>`;
}
