import type { Token } from "../source/lexer.ts";
import type { Procedure, Statement } from "../source/statements.ts";
import { placeOf, type Unit } from "../source/unit.ts";
import type { BenchFacts } from "./exits.ts";
import { guardsOf, senseOf } from "./guards.ts";
import { soundsBad, soundsGood } from "./names.ts";
import { failedGuard, type Speaker } from "./reports.ts";
import { printIn, wordingOfText } from "./speech.ts";

/** A verdict, and not a remark such as "it passed when ..., but". */
const PLAIN_PASS = /^(?![\s\S]*\b(but|not|when|if|hint)\b)[\s\S]*\b(pass(ed)?|succe\w+)\b/i;

/**
 * A testbench may show its count of errors in a form that airlab cannot read: in a table, as a rate, or by leaving out
 * its "PASSED". Then each statement that raises the count under a failed check speaks for it.
 */
export function silentScores({ unit, names, reports }: BenchFacts, procedures: Procedure[]): Speaker[] {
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

  return [...shown]
    .filter(
      (name) => (soundsBad(name) || soundsGood(name) || /^(status|result|rc)$/i.test(name)) && !understood.has(name),
    )
    .flatMap((name) => names.writes.get(name) ?? [])
    .filter(({ name, adds, value }) => (adds ? soundsBad(name) : isSetTo(value, soundsGood(name) ? /^0+$/ : /[1-9]/)))
    .filter(({ statement }) => !statement.parent?.children.some((each) => reports.wouldReport(each)))
    .filter(({ statement }) => failedGuard(guardsOf(names, statement).filter(({ sense }) => sense !== "constant")))
    .map(({ name, statement }) => speakerFor(unit, statement, `ERROR: counted in ${name}`));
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
