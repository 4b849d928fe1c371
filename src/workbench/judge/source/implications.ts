import { type Assertion, assertionBodies, findAssertions } from "./assertions.ts";
import { withEdits } from "./expanded.ts";
import { closerOf } from "./syntax.ts";
import type { Edit, Unit } from "./unit.ts";

const IMPLIES = /^\|[-=]>$/;
const NOT_BOOLEAN =
  /(^| )(##|@|;|,(?= \w+ [-+]?=)|\|[-=]>|\[ (\*|=|->|\+ \])|#[ ]?[-=]|and|or|not|if|iff|case|implies|intersect|within|throughout|first_match|strong|weak|(s_)?(always|eventually|nexttime|until(_with)?)|(sync_)?(accept|reject)_on)( |$)/;

/**
 * The unit with each `a |-> b |=> c` written as `(a) && (b) |=> c`, where a and b are plain conditions. The two mean
 * the same, and Verilator misjudges the first.
 */
export function withJoinedImplications(unit: Unit): Unit {
  const concurrent = findAssertions(unit).filter((each) => each.concurrent);
  const bodyOf = concurrent.length > 0 ? assertionBodies(unit) : () => [];
  const edits = concurrent.flatMap((assertion) =>
    joining(assertion, (open, close) => bodyOf({ ...assertion, open, close })),
  );
  return edits.length > 0 ? withJoinedImplications(withEdits(unit, edits)) : unit;
}

/** `between` gives the words between two tokens, with named sequences written out. */
function joining({ part, open, close }: Assertion, between: (open: number, close: number) => string[]): Edit[] {
  const { tokens } = part;
  const text = (at: number): string => tokens[at]?.text ?? "";
  const arrowAfter = (from: number, end: number): number | undefined => {
    for (let at = from + 1; at < end; at = /^[([{]$/.test(text(at)) ? closerOf(tokens, at) + 1 : at + 1)
      if (IMPLIES.test(text(at))) return at;
    return undefined;
  };
  const isBoolean = (from: number, to: number): boolean =>
    to > from + 1 && !NOT_BOOLEAN.test(between(from, to).join(" "));

  // Past the clock, the reset and any brackets round the whole.
  let [before, end] = [open, close];
  if (text(before + 1) === "@" && text(before + 2) === "(") before = closerOf(tokens, before + 2);
  if (text(before + 1) === "disable") before = closerOf(tokens, before + 3);
  while (text(before + 1) === "(" && closerOf(tokens, before + 1) === end - 1) [before, end] = [before + 1, end - 1];

  const first = arrowAfter(before, end);
  if (first === undefined || text(first) !== "|->" || !isBoolean(before, first)) return [];
  const isBracketed = text(first + 1) === "(" && closerOf(tokens, first + 1) === end - 1;
  const middle = isBracketed ? first + 1 : first;
  const second = arrowAfter(middle, end);
  if (second === undefined || !isBoolean(middle, second)) return [];
  const replace = (from: number, to: number, made: string): Edit => ({
    part,
    start: tokens[from]?.start ?? 0,
    end: tokens[to]?.end ?? 0,
    text: made,
  });
  return [
    replace(before, before, `${text(before)} (`),
    replace(first, middle, ") && ("),
    replace(second, second, `) ${text(second)} ${isBracketed ? "(" : ""}`),
  ];
}
