import { type Assertion, isSoleStatement } from "../source/assertions.ts";
import { textOf } from "../source/syntax.ts";
import { placeOf } from "../source/unit.ts";
import { TWIN } from "./marks.ts";
import { addCheckpoint, insert, insertBefore, type Program } from "./program.ts";

/**
 * An action block can hide a failure, and a simulator says nothing of a vacuous pass. So
 *
 *     assert (X) PASS else FAIL
 *
 * becomes
 *
 *     assert (X) begin HELD PASS end else begin REPORT FAIL end
 *
 * Only a graded assertion says that it held. A concurrent one runs PASS on a vacuous pass too, so it says so in a twin,
 * `cover property (X) HELD`.
 */
export function watchAssertion(program: Program, assertion: Assertion): void {
  const { part, name, concurrent, first, open, close, otherwise, last } = assertion;
  const graded = assertion.origin.role === "assertions";
  if (!graded && (otherwise === undefined || isDemoted(assertion))) return;

  const held = `airlab_pkg::held(${program.checkpoints.length});`;
  const place = placeOf(program.unit, part, assertion.token);
  const report = addCheckpoint(program, { kind: "assertion", name, graded, assertion, ...place });
  const label = `${TWIN}${program.checkpoints.length}`;
  const twin = graded && concurrent ? ` ${label}: cover property ${textOf(part.tokens, open, close)} ${held} ` : "";
  const needsBlock = twin !== "" && isSoleStatement(assertion);
  const before = (at: number, text: string) => insertBefore(program, part, at, text);
  const after = (at: number, text: string) => insert(program, part, part.tokens[at]?.end, text);

  if (needsBlock) before(first, "begin ");
  after(close, ` begin ${graded && !concurrent ? held : ""} `);
  if (otherwise === undefined) after(last, ` end else ${report}`);
  else {
    before(otherwise, " end ");
    after(otherwise, ` begin ${report} `);
    after(last, " end ");
  }
  after(last, twin + (needsBlock ? "end " : ""));
}

/** The author of a protected file may demote a failure to a warning; then the task's `warnings` decides. */
function isDemoted({ part, origin, otherwise, last }: Assertion): boolean {
  return !origin.editable && part.tokens.slice(otherwise, last).some(({ text }) => text === "$warning");
}
