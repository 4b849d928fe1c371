import { type Diagnostic, isError, isLintWarning } from "../../shared/check/result.ts";
import { type Unit, withUserPlaces } from "./source/unit.ts";

const MAX_DIAGNOSTICS = 50;
const SEVERITIES = ["error", "warning", "note"];
/** Causes, before what they lead to. Others keep the order in which they happened. */
const CAUSES = [
  "disagree",
  "missing-include",
  "unknown-macro",
  "syntax",
  "unknown-module",
  "duplicate",
  "memory-file",
  "randomize-failed",
  "forbidden-finish",
];
const SHADOWS = new Set(["missing-include", "unknown-macro", "syntax"]);

/** Puts causes first, folds repeats and cascades, and adds each source line. The order depends on nothing but the input. */
export function foldDiagnostics(found: Diagnostic[], unit?: Unit): Diagnostic[] {
  // Lint warnings come last, so that a flood of them pushes out nothing else.
  const rank = (one: Diagnostic): number =>
    (isLintWarning(one) ? SEVERITIES.length : SEVERITIES.indexOf(one.severity)) * 100 +
    (CAUSES.includes(one.code) ? CAUSES.indexOf(one.code) : 99);
  const folded = new Map<string, Diagnostic>();
  const unreadable = new Map<string | undefined, Diagnostic>();

  for (const diagnostic of found.toSorted((a, b) => rank(a) - rank(b))) {
    const { code, file, line, message } = diagnostic;
    const key = keyOf(diagnostic);
    // After a parse error, the rest of what is said about that file is guesswork.
    const cause = isError(diagnostic) && !code.startsWith("forbidden") ? unreadable.get(file) : undefined;
    const first = folded.get(key) ?? cause;
    if (first) {
      // Lint and compile give the same warnings, and two simulators the same errors: those are not repeats.
      if (first.tool === diagnostic.tool && !code.startsWith("lint-") && code !== "implicit-net")
        first.count = (first.count ?? 1) + 1;
      continue;
    }
    const source = file && line ? unit?.linesOf(file)[line - 1]?.trimEnd() : undefined;
    const kept: Diagnostic = {
      ...diagnostic,
      message: unit ? withUserPlaces(unit, message) : message,
      ...(source && source.length <= 1000 && { source }),
      ...(unreadable.size > 0 && isError(diagnostic) && { confidence: "low" }),
    };
    folded.set(key, kept);
    if (SHADOWS.has(code) && isError(diagnostic)) unreadable.set(file, kept);
  }
  return [...folded.values()].slice(0, MAX_DIAGNOSTICS);
}

function keyOf({ code, file, line, message, severity }: Diagnostic): string {
  // One missing name is one fault, however often it is used.
  if (code.startsWith("unknown-")) return `${code} ${file} ${/'([^']+)'[^']*$/.exec(message)?.[1] ?? message}`;
  if (line === undefined || code === "survivor")
    return `${code} ${line} ${code === "survivor" ? message : message.replace(/\(time .*/, "")}`;
  // Simulators have different words for a failed check, and an action block may report it again.
  return `${severity} ${/^(assertion-failed|sim-error|sim-fatal)$/.test(code) ? "check" : code} ${file}:${line}`;
}
