import { printable } from "../../../shared/text/printable.ts";
import type { Check } from "../../evidence.ts";
import { describeMount, notableMounts } from "../../lab/mounts/mount.ts";
import { describeAttempt } from "../../lab/traffic/describe-attempt.ts";
import type { AuditReport, HostReport } from "./schema.ts";
import { describeWorkload, HOST_CLAIMS, LAB_CLAIMS, seconds, sectionsOf } from "./summary.ts";

export interface TerminalOptions {
  colour: boolean;
}

const MAX_ATTEMPTS = 20;
const MAX_DETAIL = 500;
const MARKS = { yes: "✓", no: "✗", "not shown": "?" };
const [RED, GREEN, YELLOW] = [31, 32, 33];
const COLOURS = {
  yes: GREEN,
  "air-gapped": GREEN,
  no: RED,
  leaking: RED,
  connected: RED,
  "not shown": YELLOW,
  inconclusive: YELLOW,
};

/** A short summary that ends with the verdict. It has no final newline. */
export function renderTerminal(report: AuditReport, options: TerminalOptions = { colour: false }): string {
  const { attempts, context, host, verdict } = report;
  const rules = report.rules.filter(({ id }) => attempts.some(({ rule }) => rule === id));
  const parts = sectionsOf(report).flatMap(({ name, state, summary, checks }) => {
    const passed = state === "yes" && checks.length > 0 ? `: ${checks.map(({ id }) => id).join(", ")}` : "";
    return [
      `${paint(MARKS[state], state, options)} ${name.padEnd(10)} ${wrap(summary + passed)}`,
      ...checks.filter(({ ok }) => !ok).flatMap((check) => checkLines(check, options).map((line) => `    ${line}`)),
    ];
  });
  const field = (label: string, text: string): string => `  ${label.padEnd(10)} ${wrap(text)}`;
  return [
    ...parts,
    ...attempts.slice(0, MAX_ATTEMPTS).map((attempt) => `    ${describeAttempt(attempt)}`),
    ...(attempts.length > MAX_ATTEMPTS ? [`    and ${attempts.length - MAX_ATTEMPTS} more: see --json or --out`] : []),
    "",
    ...rules.map(({ id, stops }) => field("Rule", `${id}: ${stops}`)),
    field("Workload", `${describeWorkload(report)} (${seconds(report.ended - report.started)})`),
    ...(context.tokens === null ? [] : [field("Context", `${context.tokens} tokens, measured`)]),
    ...(report.notExercised.length > 0 ? [field("Not tried", report.notExercised.join("; "))] : []),
    ...notableMounts(report.mounts ?? [])
      .filter(({ target }) => target !== "/workspace" || report.workload.kind === "exec")
      .map((mount) => field("Mount", describeMount(mount))),
    ...report.outside.map((text) => field("Outside", text)),
    ...report.notes.map((text) => field("Note", text)),
    "",
    host
      ? `Host: ${paint(host.verdict, host.verdict, options)}. ${HOST_CLAIMS[host.verdict]}`
      : "Host: not examined. `airlab audit --host` reads this machine's own state.",
    `Lab:  ${paint(verdict, verdict, options)}. ${LAB_CLAIMS[verdict]}`,
  ].join("\n");
}

export function renderHost(host: HostReport, options: TerminalOptions = { colour: false }): string {
  return [
    ...host.checks.flatMap((check) => checkLines(check, options)),
    "",
    ...host.notes.map(printable),
    "",
    `Host: ${paint(host.verdict, host.verdict, options)}. ${HOST_CLAIMS[host.verdict]}`,
  ].join("\n");
}

function checkLines({ ok, title, detail, remedy }: Check, options: TerminalOptions): string[] {
  const state = ok ? "yes" : "no";
  const shown = detail.length > MAX_DETAIL ? `${detail.slice(0, MAX_DETAIL)}…` : detail;
  return [
    `${paint(MARKS[state], state, options)} ${printable(`${title}: ${shown.replace(/\s*\n\s*/g, " ")}`)}`,
    ...(remedy && !ok ? [`  ${printable(remedy)}`] : []),
  ];
}

/** Breaks text at spaces, under the column where it began. */
function wrap(text: string): string {
  return printable(text).replace(/(?=.{87})(.{1,86}) /g, `$1\n${" ".repeat(13)}`);
}

function paint(text: string, meaning: keyof typeof COLOURS, { colour }: TerminalOptions): string {
  return colour ? `\x1b[1;${COLOURS[meaning]}m${text}\x1b[0m` : text;
}
