import { coverageFaults, summarizeCoverage, unmeasuredFaults } from "../../../../shared/check/coverage.ts";
import { type CoverageSummary, type Diagnostic, finding, isError } from "../../../../shared/check/result.ts";
import { joinedAssertions, vacuityFaults } from "../../../../shared/check/vacuity.ts";
import { signatureOf } from "../../../../shared/regress/outcome.ts";
import { mutates } from "../../../../shared/task/schema.ts";
import { casesOf } from "../../../../shared/task/tests.ts";
import { countRuns, type PlannedTest } from "../plan.ts";
import type { NamedTask } from "../tasks.ts";
import type { RegressEvidence } from "./evidence.ts";

/** What a task's runs show together. */
export interface TaskGrade {
  task: string;
  verdict: "pass" | "fail" | "incomplete" | "vacuous" | "weak";
  /** The errors are the task's own, and not those of its runs. */
  diagnostics: Diagnostic[];
  coverage?: CoverageSummary;
}

const note = (code: string, message: string): Diagnostic => finding(code, message, { severity: "note" });
const unique = (all: Diagnostic[]): Diagnostic[] =>
  [...new Map(all.toReversed().map((each) => [signatureOf(each), each])).values()].reverse();

export function gradeTask({ name, snapshot }: NamedTask, tests: PlannedTest[], evidence: RegressEvidence): TaskGrade {
  const { journal, plan, options } = evidence;
  const { task } = snapshot;
  const outcomes = tests.flatMap((test) => test.seeds.map((seed) => journal.run(test, seed)?.outcome));
  const measured = evidence.coverage?.tasks.get(name);
  const said = unique(outcomes.flatMap((outcome) => outcome?.notes ?? []));
  const graded = (verdict: TaskGrade["verdict"], ...more: Diagnostic[]): TaskGrade => ({
    task: name,
    verdict,
    diagnostics: [...more, ...said],
    ...(measured && { coverage: summarizeCoverage(measured.points) }),
  });

  const faults = unique(
    tests
      .flatMap((test) => journal.fault(test) ?? [])
      .map(({ message, remedy }) => finding("not-run", message, { hint: remedy })),
  );
  const verdicts = new Set(outcomes.map((outcome) => outcome?.verdict ?? "unsupported"));
  if ([...verdicts].some((verdict) => verdict !== "pass" && verdict !== "unsupported"))
    return graded("fail", ...faults);
  if (verdicts.has("unsupported")) return graded("incomplete", ...faults);

  const hasAssertions = task.assertions.length > 0;
  if (mutates(task))
    said.unshift(note("not-graded", "No bugs are injected in a regression. `airlab check` does that."));
  if (plan.list.coverage && !measured?.isWhole && !options.shard && !task.coverage)
    said.unshift(
      finding("not-measured", "Some runs gave no coverage. Only Verilator measures it.", { severity: "warning" }),
    );
  const listed = countRuns(plan.list.tests.filter((each) => each.task === name));
  if (options.shard || tests.length < casesOf(task).length || outcomes.length < listed) {
    const message = "Only some of the task's runs are here, so its assertions and its coverage are not graded.";
    return graded("pass", ...(hasAssertions || task.coverage ? [note("not-graded", message)] : []));
  }
  const assertions = joinedAssertions(outcomes.flatMap((outcome) => outcome?.assertions ?? []));
  const vacuous = hasAssertions ? vacuityFaults(assertions, task.assertions) : [];
  if (vacuous.length > 0) return graded("vacuous", ...vacuous);
  if (!task.coverage) return graded("pass");
  const unmeasured = unmeasuredFaults(task.coverage, said, Boolean(measured?.isWhole));
  if (unmeasured.length > 0) return graded("incomplete", ...unmeasured);
  const short = coverageFaults(measured?.points ?? [], task.coverage);
  return short.some(isError) ? graded("weak", ...short) : graded("pass");
}
