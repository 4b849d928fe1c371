import { printable } from "../text/printable.ts";
import { type CheckResult, type Diagnostic, isError, type TaskVerdict } from "./result.ts";

const MEANINGS: Record<TaskVerdict, string> = {
  pass: "the testbench finished, and nothing failed",
  fail: "a check failed, or a rule was broken",
  "compile-error": "the sources do not compile",
  "no-finish": "the run stopped before the testbench's $finish",
  timeout: "the run did not end in time",
  disagree: "the simulators gave different results",
  vacuous: "an assertion never checked anything",
  weak: "the checks miss injected bugs",
  unsupported: "no installed simulator can be trusted with these sources",
};
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\u3000-\u303F\uFF01-\uFF60]/gu;
const DIGEST_BYTES = 2000;

const clean = (text: string): string => printable(text.replaceAll("\t", " "));

function headline({ verdict, stage }: CheckResult): string {
  return verdict === "pass" && stage === "lint"
    ? "lint: no errors; nothing was run"
    : `${verdict}: ${MEANINGS[verdict]}`;
}

/** A diagnostic as lines that editors can parse, with the source and a caret. */
export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { severity, code, file, line, column, message, tool, source, hint, count, confidence } = diagnostic;
  const place = [file, line, line && column].filter(Boolean).join(":");
  const tags = [code, tool, confidence === "low" && "may follow from the above", count && `${count - 1} more like it`];
  const [first, ...rest] = message.split("\n");
  const lines = [`${place && `${place}: `}${severity}: ${first} [${tags.filter(Boolean).join(", ")}]`];
  lines.push(...rest.map((text) => `    ${text}`));
  if (source && rest.length === 0) {
    const from = Math.max(source.search(/\S/), (column ?? 1) - 80);
    lines.push(`    ${source.slice(from, from + 160)}`);
    if (column) lines.push(`    ${" ".repeat(clean(source.slice(from, column - 1)).replace(WIDE, "  ").length)}^`);
  }
  if (hint) lines.push(`    hint: ${hint}`);
  return lines.map(clean).join("\n");
}

function scores({ assertions, mutation }: CheckResult): string[] {
  const exercised = assertions?.filter((assertion) => assertion.exercised).length;
  return [
    ...(assertions ? [`assertions: ${exercised} of ${assertions.length} exercised`] : []),
    ...(mutation ? [`injected bugs: ${mutation.caught} of ${mutation.tried} caught`] : []),
  ];
}

/** The result for people. The verdict is the last line. */
export function formatResult(result: CheckResult): string {
  const simulators = result.simulators.map(({ name, verdict }) => `${name}: ${verdict.replace(/^(not|set)-/, "$1 ")}`);
  const lines = [
    ...scores(result),
    ...(result.waves ? [`waveform: ${clean(result.waves)}`] : []),
    simulators.join(", "),
  ];
  return [...result.diagnostics.map((found) => `${formatDiagnostic(found)}\n`), ...lines, headline(result)].join("\n");
}

/** The result for a small model: the verdict, then as much as fits in 2 kB, causes first. */
export function formatDigest(result: CheckResult): string {
  const relevant = result.diagnostics.filter(({ code }) => code !== "set-aside");
  // What an injected bug shows is worth more to a repair than a warning.
  const first = relevant.filter((found) => isError(found) || found.code === "survivor");
  const items = [...first, ...relevant.filter((found) => !first.includes(found))];
  let text = [`VERDICT ${headline(result)}`, ...scores(result)].join("\n");
  for (const [index, item] of items.entries()) {
    const next = `${text}\n${clip(formatDiagnostic(item), 900)}`;
    if (Buffer.byteLength(next) > DIGEST_BYTES - 30) return `${text}\n(${items.length - index} more not shown)`;
    text = next;
  }
  return text;
}

function clip(text: string, bytes: number): string {
  const encoded = Buffer.from(text);
  return encoded.length <= bytes ? text : `${encoded.subarray(0, bytes).toString()}...`;
}
