import { type AssertionSummary, type Diagnostic, finding } from "./result.ts";

/** Each assertion once. It was exercised if any run did that. */
export function joinedAssertions<Each extends AssertionSummary & { key: string }>(all: Each[]): Each[] {
  const byKey = new Map<string, Each>();
  for (const each of all) if (!byKey.get(each.key)?.exercised) byKey.set(each.key, each);
  return [...byKey.values()];
}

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
    .map(({ name, file, line, column }) =>
      finding("vacuous", `Assertion ${name} never checked anything.`, { file, line, column, hint }),
    );
}
