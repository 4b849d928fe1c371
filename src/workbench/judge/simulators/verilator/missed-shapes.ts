import { type Diagnostic, finding } from "../../../../shared/check/result.ts";
import { assertionBodies, findAssertions } from "../../source/assertions.ts";
import { placeOf, type Unit } from "../../source/unit.ts";

const OPEN_ENDED = /## \[|\[ (->|=|\+ \]|\* \])|\[ \* [^\]]*:/;
const CLOCK = /@ \([^()]*\)/g;
const TEMPORAL = /## |\[ (->|=|\*)/;

/** Properties that Verilator 5.052 accepts and then judges wrongly; most pass when they should fail. */
const SHAPES: { matches(body: string): boolean; what: string; rewrite: string }[] = [
  {
    matches: (body) => / within /.test(body),
    what: "`within`",
    rewrite: "Give the window as a range: for `a |-> b within (1 ##2 1)`, write `a |-> ##[0:2] b`.",
  },
  {
    matches: (body) => / or /.test(body.replace(CLOCK, "")) && TEMPORAL.test(body),
    what: "`or` between sequences",
    rewrite: "Look back from the last cycle: for `a |-> (##1 b) or (##2 c)`, write `a |-> ##2 ($past(b) || c)`.",
  },
  {
    matches: (body) => (body.match(/\|[-=]>/g) ?? []).length > 1,
    what: "two implications",
    rewrite:
      "Give each assertion one: for `a |-> b |=> c`, write `a && b |=> c`, and for `a |=> b |-> c`, write `a ##1 b |-> c`.",
  },
  {
    matches: (body) => / (and|implies|(?<!disable )iff) /.test(body.replace(CLOCK, "")) && TEMPORAL.test(body),
    what: "`and`, `implies` or `iff` between sequences",
    rewrite: "Use `|->`, and one assertion for each sequence: `a |-> ##1 b` and `a |-> ##2 c`.",
  },
  {
    matches: (body) => / throughout .*(\|[-=]>|\[ (->|=|\* [^\]]*:))/.test(body),
    what: "`throughout` in an antecedent or over a repetition",
    rewrite: "For `a |-> b throughout c[->1]`, write `a |-> b until_with c`. In an antecedent, spell out each cycle.",
  },
  {
    matches: (body) => /\|[-=]>/.test(afterOpenEnded(body)),
    what: "an antecedent of varying length",
    rewrite: "Look back with $past: for `a ##[1:2] b |-> c`, write `($past(a) || $past(a, 2)) && b |-> c`.",
  },
  {
    matches: (body) => TEMPORAL.test(afterOpenEnded(body)),
    what: "a step that follows one of varying length",
    rewrite:
      "Make the range the last step: for `a |-> ##[1:2] b ##1 c`, write `a |-> ##[2:3] ($past(b) && c)`. For `b[->2]`, count b in a register.",
  },
];

function afterOpenEnded(body: string): string {
  const match = OPEN_ENDED.exec(body);
  return match ? body.slice(match.index + match[0].length) : "";
}

export function missedShapes(unit: Unit): Diagnostic[] {
  const concurrent = findAssertions(unit).filter(({ concurrent }) => concurrent);
  const bodyOf = concurrent.length > 0 ? assertionBodies(unit) : () => [];
  return concurrent.flatMap((assertion) => {
    const body = bodyOf(assertion).join(" ");
    const shape = SHAPES.find(({ matches }) => matches(body));
    if (!shape) return [];
    const message = `Verilator can misjudge ${assertion.name}, which has ${shape.what}.`;
    const hint = `${shape.rewrite} To go on without it, list ${assertion.name} under \`waive\`.`;
    return [finding("unsupported", message, { ...placeOf(unit, assertion.part, assertion.token), hint })];
  });
}
