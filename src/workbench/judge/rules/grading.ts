import { type AssertionSummary, type Diagnostic, finding, type MutationSummary } from "../../../shared/check/result.ts";

const SHOWN_SURVIVORS = 6;
const placeOnly = ({ file, line, column }: AssertionSummary): Partial<Diagnostic> => ({ file, line, column });

/** Why the assertions proved nothing; empty if each one passed with its antecedent true. */
export function vacuityFaults(assertions: AssertionSummary[], files: string[]): Diagnostic[] {
  if (assertions.length === 0) {
    return [
      finding("no-assertions", "The assertion files hold no assertion.", {
        file: files[0],
        hint: "Add an `assert property`.",
      }),
    ];
  }
  const hint = "Check that its module is bound or instantiated, and that the testbench makes its antecedent true.";
  return assertions
    .filter(({ exercised }) => !exercised)
    .map((assertion) =>
      finding("vacuous", `Assertion ${assertion.name} never checked anything.`, { ...placeOnly(assertion), hint }),
    );
}

/** Why the checks are too weak: each assertion must catch a mutant, and together they must catch `share` of them. */
export function weaknessFaults(
  assertions: AssertionSummary[],
  { tried, caught, survivors }: MutationSummary,
  share = 0,
): Diagnostic[] {
  if (tried === 0) {
    const hint = "List the design's files under `design`, or set `mutation: 0`.";
    return [finding("no-mutants", "No bug could be injected into the design, so the checks are untested.", { hint })];
  }
  const faults = assertions
    .filter((assertion) => !assertion.caught)
    .map((assertion) =>
      finding("weak-assertion", `Assertion ${assertion.name} caught none of ${tried} injected bugs.`, {
        ...placeOnly(assertion),
        hint: "Make it compare an output of the design with the value that it should have.",
      }),
    );
  if (caught / tried < share) {
    faults.push(
      finding(
        "weak-score",
        `The checks caught ${caught} of ${tried} injected bugs; the task asks for ${Math.round(share * 100)}%.`,
      ),
    );
  }
  if (faults.length === 0) return [];
  const shown = survivors
    .slice(0, SHOWN_SURVIVORS)
    .map(({ diff, ...place }) =>
      finding("survivor", `This injected bug was not caught:\n${diff}`, { ...place, severity: "note" }),
    );
  return [...faults, ...shown];
}
