import { type Diagnostic, finding, type Place } from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { type Assertion, findAssertions, isSoleStatement } from "./assertions.ts";
import { withEdits } from "./expanded.ts";
import { usage } from "./in-use.ts";
import { type Edit, placeOf, type Unit } from "./unit.ts";

const namesPlace = (entry: string, { file, line }: Place): boolean =>
  entry.replaceAll("\\", "/").replace(/^\.\//, "") === `${file}:${line}`;

export const isWaived = ({ waive }: Task, place: Place): boolean => waive.some((entry) => namesPlace(entry, place));

/**
 * The unit without the assertions that the task waives, and without the concurrent ones of modules that are not in use.
 * Those could not fail, but a simulator might refuse them.
 */
export function withoutIdleAssertions(unit: Unit, task: Task): { unit: Unit; waived: Diagnostic[] } {
  const assertions = findAssertions(unit);
  const isUsed = assertions.some(({ concurrent }) => concurrent) ? usage(unit, task.top) : () => true;
  const waived = assertions.filter(({ name, origin }) => task.waive.includes(name) || isWaived(task, origin));
  const idle = assertions.filter(
    ({ concurrent, origin, part, first }) => concurrent && origin.role !== "assertions" && !isUsed(part, first),
  );
  if (waived.length + idle.length === 0) return { unit, waived: [] };

  return {
    unit: withEdits(unit, [...waived, ...idle].map(removal)),
    waived: waived.map(({ name, part, token }) =>
      finding("waived", `The task waives assertion ${name}, so it was not checked.`, {
        ...placeOf(unit, part, token),
        severity: "note",
      }),
    ),
  };
}

function removal(assertion: Assertion): Edit {
  const { part, first, last } = assertion;
  const [start, end] = [part.tokens[first]?.start ?? 0, part.tokens[last]?.end ?? 0];
  return { part, start, end, text: isSoleStatement(assertion) ? "begin end " : "" };
}
