import { type AssertionSummary, type Diagnostic, finding, type MutationSummary } from "../../../shared/check/result.ts";

import type { Task } from "../../../shared/task/schema.ts";

const SHOWN_SURVIVORS = 6;
const SHOWN_UNREACHED = 4;
const placeOnly = ({ file, line, column }: AssertionSummary): Partial<Diagnostic> => ({ file, line, column });

/**
 * Why the checks are too weak: each assertion must catch a mutant, and together they must catch the task's share. A bug
 * in unreached code counts as missed, unless a share of lines answers for that code: or else a testbench would score
 * the better the less it ran.
 */
export function weaknessFaults(
  assertions: AssertionSummary[],
  { tried, caught, survivors, unreached }: MutationSummary,
  { mutation: share = 0, coverage }: Pick<Task, "mutation" | "coverage">,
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
  const reached = unreached && !coverage?.line ? 1 - unreached.count / unreached.of : 1;
  if ((caught / tried) * reached < share) {
    const where = reached < 1 ? `, in the ${Math.floor(reached * 100)}% of the design that the tests reach` : "";
    const asked = `the task asks for ${Math.round(share * 100)}%${where && " of all"}`;
    faults.push(finding("weak-score", `The checks caught ${caught} of ${tried} injected bugs${where}; ${asked}.`));
  }
  if (faults.length === 0) return [];
  const shown = survivors
    .slice(0, SHOWN_SURVIVORS)
    .map(({ diff, ...place }) =>
      finding("survivor", `This injected bug was not caught:\n${diff}`, { ...place, severity: "note" }),
    );
  return [...faults, ...shown];
}

export function unreachedNotes({ unreached }: MutationSummary): Diagnostic[] {
  return (unreached?.lines ?? [])
    .slice(0, SHOWN_UNREACHED)
    .map((place) =>
      finding("unreached", "No test runs this line, so no bug in it can be caught.", { ...place, severity: "note" }),
    );
}
