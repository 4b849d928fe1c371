import { some } from "../../../shared/text/some.ts";
import type { NodeRecord } from "../../lab/lab-record.ts";
import { targetOf } from "../../lab/traffic/describe-attempt.ts";
import { type Markup, markup } from "../../text/markup.ts";

function sealOf({ seal }: NodeRecord): string {
  return seal.length === 0 ? "no lab started" : seal.every(({ ok }) => ok) ? "sealed" : "NOT SEALED";
}

function attemptsOf({ attempts, lost, labs }: NodeRecord): string {
  const total = attempts.reduce((sum, { count }) => sum + count, 0);
  const targets = some([...new Set(attempts.map((attempt) => `${attempt.protocol} ${targetOf(attempt)}`))]);
  const seen =
    total === 0
      ? "no network attempt"
      : `${total} blocked network ${total === 1 ? "attempt" : "attempts"} (${targets})`;
  if (labs === 0) return "nothing ran";
  return lost === 0
    ? seen
    : `${seen} seen, but ${lost} of ${labs} ${labs === 1 ? "lab" : "labs"} could not be watched to the end`;
}

export function nodeLines(nodes: NodeRecord[]): string[] {
  return nodes.flatMap((each) => [
    `${each.node}: ${sealOf(each)}, ${attemptsOf(each)}`,
    ...each.errors.map((error) => `  ${error}`),
  ]);
}

export function nodesSection(nodes: NodeRecord[]): Markup | false {
  const row = (each: NodeRecord): Markup => {
    const isBad = each.attempts.length > 0 || each.seal.some(({ ok }) => !ok);
    const tone = isBad ? "no" : each.lost + each.errors.length > 0 ? "not-shown" : "yes";
    const checks = each.seal.map(
      ({ ok, title, detail }) => markup`<li>${ok ? "ok" : "FAILED"}: ${title}<small>${detail}</small></li>`,
    );
    return markup`<tr class="${tone}"><th>${each.node}<small>${each.jobs.length > 0 && `jobs ${some(each.jobs, 20)}`}</small></th>
<td><details><summary class="mark">${sealOf(each)}</summary><ul>${checks}</ul></details></td>
<td>${attemptsOf(each)}${each.errors.map((error) => markup`<small class="detail">${error}</small>`)}</td></tr>\n`;
  };
  return (
    nodes.length > 0 &&
    markup`<section id="nodes"><h2>Where it ran</h2><table><thead><tr><th>machine</th><th>seal</th><th>attempts</th></tr></thead>
<tbody>${nodes.map(row)}</tbody></table><p class="soft">This is no audit: no canary was sent.</p></section>`
  );
}
