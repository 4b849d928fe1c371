import type { Token } from "../source/lexer.ts";
import type { Procedure, Statement } from "../source/statements.ts";
import { isRepeatable } from "../source/syntax.ts";
import { placeOf, type Unit } from "../source/unit.ts";
import type { BenchFacts } from "./exits.ts";
import { guardsOf, senseOf } from "./guards.ts";
import { type Assignment, soundsBad, soundsGood } from "./names.ts";
import { failedGuard, type Speaker } from "./reports.ts";
import { printIn, wordingOfText } from "./speech.ts";

/** A verdict, and not a remark such as "it passed when ..., but". */
const PLAIN_PASS = /^(?![\s\S]*\b(but|not|when|if|hint)\b)[\s\S]*\b(pass(ed)?|succe\w+)\b/i;

/**
 * A testbench may show its count of errors in a form that airlab cannot read: in a table, as a rate, or by leaving out
 * its "PASSED". Then each statement that spoils the score speaks for it.
 */
export function silentScores(facts: BenchFacts, procedures: Procedure[]): Speaker[] {
  const { unit, names, reports } = facts;
  const [shown, understood] = [new Set<string>(), new Set<string>()];
  const note = (into: Set<string>, { own }: Statement): void => {
    for (const name of names.dataIn(own)) into.add(name);
  };
  for (const statement of procedures.flatMap(({ statements }) => statements)) {
    const isRead = statement.kind === "assert" || reports.wouldReport(statement);
    if (!isRead && printIn(statement) === undefined) continue;
    note(isRead ? understood : shown, statement);
    for (const { sense, statement: guard } of guardsOf(names, statement))
      if (isRead || sense === "good" || sense === "failed") note(isRead ? understood : shown, guard);
  }

  const spoils = ({ name, adds, value, statement }: Assignment): boolean =>
    (adds ? soundsBad(name) : isSetTo(value, soundsGood(name) ? /^0+$/ : /[1-9]/)) &&
    !statement.parent?.children.some((each) => reports.wouldReport(each)) &&
    failedGuard(guardsOf(names, statement).filter(({ sense }) => sense !== "constant")) !== undefined;

  return [...shown]
    .filter(
      (name) => (soundsBad(name) || soundsGood(name) || /^(status|result|rc)$/i.test(name)) && !understood.has(name),
    )
    .flatMap((name) => names.writes.get(name) ?? [])
    .flatMap((write): Speaker[] => {
      const speaker = speakerFor(unit, write.statement, `ERROR: counted in ${write.name}`);
      if (spoils(write)) return [speaker];
      return foldsComparison(facts, write)
        ? [{ ...speaker, unless: { value: write.value, is: soundsGood(write.name) } }]
        : [];
    });
}

/**
 * As `ok &= q === want` and `errors += q !== want` do. A plain `ok = q === want` in a loop may be a poll, and
 * `match = a == b` a model of the design.
 */
function foldsComparison({ names, reports }: BenchFacts, { statement, name, value, adds }: Assignment): boolean {
  const has = (sign: RegExp): boolean => value.some(({ text }) => sign.test(text));
  if (!names.isScore(name) || !isRepeatable(value) || has(/^[#@]$/)) return false;
  const operator = statement.own.at(-value.length - 1)?.text ?? "";
  const isFolded = /^[&|+]=$/.test(operator) || value.some(({ text }) => text === name);
  if (soundsBad(name)) return !soundsGood(name) && isFolded && has(/^!==?$/);
  const isVerdict = /^(all_?)?(ok|pass(ed)?)$/i.test(name) && reports.isOnce(statement);
  return !adds && (isFolded || isVerdict) && has(/^===?$/);
}

const isSetTo = ([first, more]: Token[], digits: RegExp): boolean =>
  first?.kind === "number" && !more && digits.test(first.text.replace(/.*'[a-z]*/i, ""));

/** Each `if (q === want) $display("PASSED");` with no else, whose silence is its report. It speaks from an added else. */
export function withheldPraise({ unit, names, reports }: BenchFacts, procedures: Procedure[]): Speaker[] {
  return procedures
    .flatMap(({ statements, kind }) => (kind === "always" ? [] : statements))
    .filter((statement) => {
      const [branch, otherwise] = statement.children;
      if (statement.kind !== "if" || !branch || otherwise || !/^(block|simple)$/.test(branch.kind)) return false;
      const steps = branch.kind === "block" ? branch.children : [branch];
      const isVerdict = (step: Statement): boolean =>
        reports.praises(step) && PLAIN_PASS.test(reports.wordingOf(step)?.text ?? "");
      const isCompared =
        statement.own.some(({ text }) => /^===?$/.test(text)) || senseOf(names, statement, false) === "good";
      return (
        steps.every((step) => printIn(step) !== undefined) &&
        steps.some(isVerdict) &&
        isCompared &&
        !statement.own.some(({ text }) => /verbos|debug|quiet|trace/i.test(text)) &&
        senseOf(names, statement, true) !== "constant" &&
        reports.isOnce(statement)
      );
    })
    .map((statement) => speakerFor(unit, statement, "FAIL: the line for a pass was not printed"));
}

function speakerFor(unit: Unit, statement: Statement, text: string): Speaker {
  const wording = wordingOfText(text);
  return {
    ...wording,
    wording,
    statement,
    when: "failed",
    ...placeOf(unit, statement.procedure.part, statement.keyword),
  };
}
