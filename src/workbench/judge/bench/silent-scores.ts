import type { Procedure, Statement } from "../source/statements.ts";
import { placeOf } from "../source/unit.ts";
import type { BenchFacts } from "./exits.ts";
import { guardsOf } from "./guards.ts";
import { soundsBad } from "./names.ts";
import { failedGuard, type Speaker } from "./reports.ts";
import { printIn, wordingOfText } from "./speech.ts";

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
    .filter((name) => soundsBad(name) && !understood.has(name))
    .flatMap((name) => names.writes.get(name) ?? [])
    .filter(({ adds, statement }) => adds && !statement.parent?.children.some((each) => reports.wouldReport(each)))
    .filter(({ statement }) => failedGuard(guardsOf(names, statement).filter(({ sense }) => sense !== "constant")))
    .map(({ name, statement }) => {
      const wording = wordingOfText(`ERROR: counted in ${name}`);
      return {
        ...wording,
        wording,
        statement,
        when: "failed",
        ...placeOf(unit, statement.procedure.part, statement.keyword),
      };
    });
}
