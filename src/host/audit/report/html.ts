import { printable } from "../../../shared/text/printable.ts";
import type { Check } from "../../evidence.ts";
import type { Mount } from "../../lab/mounts/mount.ts";
import { senderOf, stepOf, targetOf } from "../../lab/traffic/describe-attempt.ts";
import { htmlPage } from "../../text/html-page.ts";
import { type Markup, markup } from "../../text/markup.ts";
import { timeline } from "./html-timeline.ts";
import type { AuditReport } from "./schema.ts";
import { describeOrigin, describeWorkload, HOST_CLAIMS, LAB_CLAIMS, LIMITS, seconds, sectionsOf } from "./summary.ts";

/** One page with no script, which loads nothing and prints well. */
export function renderHtml(report: AuditReport): string {
  const { verdict, host } = report;
  const parts = sectionsOf(report);
  const date = `${new Date(report.started).toISOString().slice(0, 19).replace("T", " ")} UTC`;
  const body = markup`<header><h1>Egress audit</h1>
<p class="soft">${date}, ${seconds(report.ended - report.started)}. Workload: ${printable(describeWorkload(report))}</p></header>
<main><div class="cards">
<div id="lab" class="card claim ${verdict}">The lab<strong>${verdict}</strong>${LAB_CLAIMS[verdict]}</div>
<div id="host" class="card claim ${host?.verdict}">The host, a separate claim<strong>${host?.verdict ?? "not examined"}</strong>
${host ? HOST_CLAIMS[host.verdict] : "This report says nothing about the machine that the lab runs on."}</div>
</div><div class="cards">
${parts.map(({ name, state, summary }) => markup`<div class="card ${state.replace(" ", "-")}"><strong>${name}: ${state}</strong>${summary}</div>`)}
</div>
${list("Used by the lab, and outside this audit", report.outside)}
${report.attempts.length > 0 && section("attempts", "Attempts", attempts(report))}
${section("timeline", "Timeline", timeline(report))}
${section(
  "evidence",
  "Evidence for the lab",
  markup`${parts.map(({ name, checks }) => checks.length > 0 && markup`<h3>${name}</h3>${checkTable(checks)}`)}
${list("Notes", report.notes)}`,
)}
${host && section("host-evidence", "Evidence for the host", markup`${checkTable(host.checks)}${list("Notes", host.notes)}`)}
${section("audited", "What was audited", inventory(report))}
${report.mounts?.length ? section("mounts", "Mounts", markup`${mountTable(report.mounts)}${report.upMounts?.length ? markup`<h3>In the lab that was up</h3>${mountTable(report.upMounts)}` : ""}`) : ""}
${section("limits", "Limits of the claim", markup`${bullets(LIMITS)}${list("Not exercised", report.notExercised)}`)}
${section(
  "sign-off",
  "Sign-off",
  markup`<p>I have read the evidence and the limits. The audit of ${date} found the lab <b>${verdict}</b>,
and the host <b>${host?.verdict ?? "was not examined"}</b>.</p>
<div class="signatures"><p>Machine or asset tag</p><p>Name and role</p><p>Date</p><p>Signature</p></div>`,
)}
</main>`;
  return htmlPage(`airlab audit: ${verdict}`, body);
}

function section(id: string, title: string, body: Markup): Markup {
  return markup`<section id="${id}"><h2>${title}</h2>\n${body}</section>`;
}

function bullets(items: string[]): Markup {
  return markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

function list(title: string, items: string[]): Markup | false {
  return items.length > 0 && markup`<h3>${title}</h3>${bullets(items)}`;
}

function checkTable(checks: Check[]): Markup {
  const rows = checks.map(
    ({ ok, title, detail, remedy }) => markup`<tr><td class="mark ${ok ? "yes" : "no"}">${ok ? "pass" : "FAIL"}</td>
<th>${title}</th><td class="detail">${detail}${!ok && remedy && markup`<small>${remedy}</small>`}</td></tr>`,
  );
  return markup`<table><tbody>${rows}</tbody></table>`;
}

function attempts({ attempts, rules, started }: AuditReport): Markup {
  const rows = attempts.map((attempt, index) => {
    const rule = rules.find(({ id }) => id === attempt.rule);
    return markup`<tr id="attempt-${index + 1}"><td class="tight">${seconds(attempt.first - started)}</td>
<td><b>${printable(targetOf(attempt))}</b><small>${attempt.protocol}${attempt.detail && `: ${attempt.detail}`}</small></td>
<td class="tight">${attempt.count}</td>
<td>${printable(senderOf(attempt))}<small><code>${printable(attempt.command ?? "")}</code></small></td>
<td class="tight">${stepOf(attempt) ?? "–"}</td>
<td class="tight">${rule ? markup`<a href="#rule-${rule.id}">${rule.id}</a>` : (attempt.rule ?? "–")}</td></tr>`;
  });
  const cited = rules.filter(({ id }) => attempts.some(({ rule }) => rule === id));
  return markup`<p>Each was stopped inside the lab. On a connected machine it would have gone out.</p>
<div class="scroll"><table><thead><tr><th>At</th><th>Target</th><th>Tries</th><th>Process</th><th>Step</th><th>Rule</th></tr></thead>
<tbody>${rows}</tbody></table></div>
${cited.length > 0 && markup`<h3>Rules that stop these</h3><ul>${cited.map(({ id, stops }) => markup`<li id="rule-${id}"><b>${id}</b>: ${stops}</li>`)}</ul>`}`;
}

function mountTable(mounts: Mount[]): Markup {
  const rows = mounts.map(
    ({
      service,
      source,
      target,
      writable,
    }) => markup`<tr><td class="tight">${service}</td><td><code>${source}</code></td>
<td><code>${target}</code></td><td class="tight">${writable ? markup`<b>writable</b>` : "read-only"}</td></tr>`,
  );
  return markup`<div class="scroll"><table><thead><tr><th>Container</th><th>On the host</th><th>In the lab</th><th>Access</th></tr></thead>
<tbody>${rows}</tbody></table></div>`;
}

function inventory({ engine, context, versions, images, origin, journal }: AuditReport): Markup {
  const row = (name: string, value: string | Markup): Markup => markup`<tr><th>${name}</th><td>${value}</td></tr>`;
  return markup`<table><tbody>${[
    ...Object.entries(images).map(([name, { digest, bytes }]) =>
      row(`Image ${name}, ${Math.round(bytes / 1e6)} MB`, markup`<code>${digest}</code>`),
    ),
    ...Object.entries(versions).map(([name, version]) => row(name, version)),
    row("Engine", engine),
    origin && row("Run by", describeOrigin(origin)),
    journal && row("Journal", markup`entry ${journal.seq}, <code>${journal.hash}</code>`),
    row("Context", context.tokens === null ? "not measured" : `${context.tokens} tokens, measured`),
  ]}</tbody></table>`;
}
