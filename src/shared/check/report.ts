import { DEFAULT_TEST } from "../task/tests.ts";
import { printable, withoutColours } from "../text/printable.ts";
import { some } from "../text/some.ts";
import { formatCoverage } from "./coverage.ts";
import {
  type CheckResult,
  type Diagnostic,
  isError,
  isLintWarning,
  type LeftOutSeeds,
  type TaskVerdict,
} from "./result.ts";

const MEANINGS: Record<TaskVerdict, string> = {
  pass: "the testbench finished, and nothing failed",
  fail: "a check failed, or a rule was broken",
  "compile-error": "the sources do not compile",
  "no-finish": "the run stopped before the testbench's end",
  timeout: "the run did not end in time",
  disagree: "the simulators gave different results",
  vacuous: "an assertion never checked anything",
  weak: "the checks miss injected bugs",
  unsupported: "no installed simulator can be trusted with these sources",
};
const OMISSIONS: Record<LeftOutSeeds["why"], string> = {
  failure: "`check` stops at the first failure; `airlab regress` runs them all.",
  limit: "`check` runs 100 seeds of a test; `airlab regress` runs them all.",
  unseeded: "Icarus takes no seed, but a plusarg with $SEED can give the testbench one.",
};
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\u3000-\u303F\uFF01-\uFF60]/gu;
const DIGEST_BYTES = 2000;
const OUTPUT_LINES = 12;
const FINISH_NOTICE = /^- .*:\d+: (Verilog|Second verilog) \$finish|:\d+: \$finish called at \d/;

const clean = (text: string): string => printable(text.replaceAll("\t", " "));

function headline({ verdict, stage, basis, diagnostics, emitted }: CheckResult): string {
  if (emitted) return "emitted: nothing was run; `airlab check --results` gives the verdict";
  if (verdict === "weak" && stage === "run") return "weak: the run ended, but nothing was checked";
  if (verdict === "weak" && stage === "coverage") return "weak: the tests cover less than the task asks for";
  if (verdict !== "pass") return `${verdict}: ${MEANINGS[verdict]}`;
  if (stage === "lint") return "lint: no errors; nothing was run";
  const waived = diagnostics.filter(({ code }) => code === "waived").length;
  const but = [
    basis?.smoke && "a smoke test, which checks nothing",
    diagnostics.some(({ code }) => code === "not-graded") && "not graded",
    waived > 0 && `${waived} waived`,
  ].filter(Boolean);
  return `pass: ${MEANINGS.pass}${but.length > 0 ? ` (${but.join("; ")})` : ""}`;
}

/** The end of what the most telling run printed. */
function lastOutput({ runs }: CheckResult): string[] {
  const run = runs.find(({ verdict }) => verdict !== "pass") ?? runs[0];
  // Each simulator announces a $finish in its own words.
  const lines = (run?.output.split("\n") ?? []).filter((line) => line.trim() && !FINISH_NOTICE.test(line));
  if (!run || lines.length === 0) return [];
  const shown = lines.slice(-OUTPUT_LINES).map((line) => `  | ${clean(withoutColours(line).slice(0, 200))}`);
  return [`${lines.length > OUTPUT_LINES ? "The end of the" : "The"} output on ${run.simulator}:`, ...shown, ""];
}

function foldedLint(warnings: Diagnostic[]): string[] {
  if (warnings.length === 0) return [];
  const kinds = some([...new Set(warnings.map(({ code }) => code.replace("lint-", "")))]);
  const total = warnings.reduce((sum, { count = 1 }) => sum + count, 0);
  return [`lint: ${total} ${total === 1 ? "warning" : "warnings"} (${kinds}); --warnings shows them`];
}

function grounds({ basis }: CheckResult): string[] {
  if (!basis) return [];
  const { by, file, line, time } = basis.ending;
  const where =
    { completion: "every initial block completed", cocotb: "cocotb ran each test" }[by] ?? `${by} at ${file}:${line}`;
  const listed = (title: string, ran?: boolean): string[] => {
    const checks = basis.checks.filter((check) => check.ran === ran);
    const names = checks.map(({ kind, name, file, line }, at) => {
      if (name) return name;
      if (kind === "pattern") return "the task's pattern";
      return file === checks[at - 1]?.file ? `${line}` : `${file}:${line}`;
    });
    return checks.length > 0 ? [`${title}: ${some(names)}`] : [];
  };
  return [
    ...listed("checks that ran", true),
    ...listed("watching throughout"),
    ...listed("checks that never ran", false),
    `ended: ${where}${time ? ` (time ${time})` : ""}`,
  ].map(clean);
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

function scores({ assertions, mutation, coverage }: CheckResult): string[] {
  const exercised = assertions?.filter((assertion) => assertion.exercised).length;
  const { count, of } = mutation?.unreached ?? {};
  const unreached = count ? `; ${count} of the ${of} possible are in unreached code` : "";
  return [
    ...(assertions ? [`assertions: ${exercised} of ${assertions.length} exercised`] : []),
    ...(coverage ? [`coverage: ${formatCoverage(coverage)}`] : []),
    ...(mutation ? [`injected bugs: ${mutation.caught} of ${mutation.tried} caught${unreached}`] : []),
  ];
}

function omissions({ leftOut = [] }: CheckResult): string[] {
  return Object.entries(OMISSIONS).flatMap(([reason, text]) => {
    const items = leftOut
      .filter(({ why }) => why === reason)
      .map(({ test, seeds }) => {
        const which = `${/^\d+$/.test(seeds.join()) ? "seed" : "seeds"} ${some(seeds)}`;
        return test === DEFAULT_TEST ? which : `${test} (${which})`;
      });
    return items.length > 0 ? [clean(`left out: ${some(items, 4)}. ${text}`)] : [];
  });
}

function howToRun({ emitted, simulators }: CheckResult): string {
  const ready = simulators.flatMap(({ name, verdict }) => (verdict === "not-run" ? name : []));
  return clean(`Carry ${emitted} to the simulator, and there type: sh run.sh ${ready.join(" | ")}`);
}

/** The result for people. The verdict is the last line. Lint warnings take one, unless lint is all that ran. */
export function formatResult(result: CheckResult, { warnings = false }: { warnings?: boolean } = {}): string {
  const isAllLint = result.stage === "lint" && result.verdict === "pass" && !result.emitted;
  const folded = warnings || isAllLint ? [] : result.diagnostics.filter(isLintWarning);
  const shown = result.diagnostics.filter((found) => !folded.includes(found));
  const simulators = result.simulators.map(({ name, verdict }) => `${name}: ${verdict.replace(/^(not|set)-/, "$1 ")}`);
  const lines = [
    ...foldedLint(folded),
    ...grounds(result),
    ...scores(result),
    ...omissions(result),
    ...(result.out ? [`results: ${clean(result.out)}`] : []),
    ...(result.waves ? [`waveform: ${clean(result.waves)}`] : []),
    result.emitted ? howToRun(result) : simulators.join(", "),
  ];
  return [
    ...lastOutput(result),
    ...shown.map((found) => `${formatDiagnostic(found)}\n`),
    ...lines,
    headline(result),
  ].join("\n");
}

/** The result for a small model: the verdict, then as much as fits in 2 kB, causes first. */
export function formatDigest(result: CheckResult): string {
  const relevant = result.diagnostics.filter(({ code }) => code !== "set-aside");
  // What an injected bug or a gap shows is worth more to a repair than a warning.
  const first = relevant.filter((found) => isError(found) || /^(survivor|uncovered|unreached)$/.test(found.code));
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
