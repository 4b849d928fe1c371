import type { JudgeOptions } from "../../shared/check/options.ts";
import {
  type CheckResult,
  finding,
  isError,
  type LeftOutSeeds,
  type RunnerName,
  type StageResult,
} from "../../shared/check/result.ts";
import { mutates } from "../../shared/task/schema.ts";
import type { TaskSnapshot } from "../../shared/task/snapshot.ts";
import { buildKeyOf, casesOf, countOfSeeds, DEFAULT_TEST, folderNameOf } from "../../shared/task/tests.ts";
import { asRanges } from "../../shared/text/ranges.ts";
import { chosenCases, MAX_SEEDS } from "./cases.ts";
import { foldDiagnostics } from "./fold.ts";
import { grade, isGraded } from "./grade.ts";
import { type JudgeJob, withJudgeJob, withKeys } from "./job.ts";
import { joinedBasis } from "./rules/basis.ts";
import { within } from "./run/keep.ts";
import { openBuild, runTest, type TestBuild, type TestResult } from "./run-test.ts";
import { ALL_SIMULATORS, installedSimulators } from "./simulators/installed.ts";
import type { Simulator } from "./simulators/simulator.ts";
import { withUserPlaces } from "./source/unit.ts";
import { wavesOfCheck } from "./waves/record.ts";

interface Test extends TestResult {
  name: string;
  build: TestBuild;
}

/**
 * The verdict on a task. It needs the simulators, so it runs in the workbench; from the host, use `checkInBox`.
 * `outside` are those of a hand-off, whose logs take the place of runs.
 */
export function judge(
  snapshot: TaskSnapshot,
  options: JudgeOptions = {},
  { outside, secret }: { outside?: Simulator[]; secret?: string } = {},
): Promise<CheckResult> {
  const { task } = snapshot;
  const { until, seed } = options;
  const all = casesOf(task);
  const cases = chosenCases(task, options);
  const isWhole = cases.length === all.length && (!seed || all.every(({ seeds }) => countOfSeeds(seeds) === 1));
  const grades = isWhole && !until;
  // The same build serves a run of some tests and a run of all.
  const coverage = options.coverage || task.coverage ? "all" : mutates(task) ? "lines" : undefined;

  return withJudgeJob(snapshot, options, async (plain) => {
    const job: JudgeJob = { ...plain, secret, coverage };
    const builds = new Map<string, TestBuild>();
    const tests: Test[] = [];
    for (const { name, keys, seeds } of cases) {
      const keep = options.keep && within(options.keep, folderNameOf(name));
      const own = withKeys({ ...job, keep, test: name }, { ...keys, seeds: seeds.slice(0, MAX_SEEDS) });
      const build = builds.get(buildKeyOf({ keys })) ?? (await openBuild(own, options.simulators, outside));
      builds.set(buildKeyOf({ keys }), build);
      const names = build.admission.views.map(({ simulator }) => simulator.name).join(" and ");
      if (until !== "lint" && !outside && !build.admission.refusal)
        job.progress({ type: "step", text: `Simulating ${name === DEFAULT_TEST ? "" : `${name} `}with ${names}` });
      tests.push({ name, build, ...(await runTest(own, build, { lintOnly: until === "lint" })) });
      if (tests.at(-1)?.verdict !== "pass") break;
    }

    const failed = tests.find(({ verdict }) => verdict !== "pass");
    const telling = failed ?? (tests[0] as Test);
    const { waves, kept, diagnostics: ofWaves } = await wavesOfCheck(telling.examined, options);
    let outcome = failed ? failureOf(failed) : joined(tests);
    if (outcome.stage === "run" && !failed) {
      const examined = tests.map((each) => each.examined);
      outcome = await grade(job, examined, outcome, { ...options, grades });
      if (!isWhole && !until && isGraded(task)) outcome.diagnostics.push(NOT_GRADED);
    }
    const leftOut = outcome.stage === "lint" || outcome.stage === "compile" ? [] : leftOutOf(cases, tests);
    return {
      format: 1,
      ...outcome,
      ...((waves ?? kept) && { waves: waves ?? `${folderNameOf(telling.name)}/${kept}` }),
      diagnostics: foldDiagnostics([...outcome.diagnostics, ...ofWaves], telling.build.admission.unit),
      simulators: (outside ?? ALL_SIMULATORS).map(({ name }) => ({ name, verdict: statusOf(name, telling, outside) })),
      runs: tests.flatMap(runsOf),
      ...(leftOut.length > 0 && { leftOut }),
    };
  });
}

const NOT_GRADED = finding(
  "not-graded",
  "Assertions, coverage and mutation are graded only when every test and seed runs.",
  {
    severity: "note",
  },
);

function failureOf({ name, verdict, stage, diagnostics }: Test): StageResult {
  const named = diagnostics.map((found) =>
    isError(found) && name !== DEFAULT_TEST
      ? { ...found, hint: [`This was in the test ${name}.`, found.hint].filter(Boolean).join(" ") }
      : found,
  );
  return { verdict, stage, diagnostics: named };
}

/** Of tests that all passed. What each of them says is said once. */
function joined(tests: Test[]): StageResult {
  const [first, ...rest] = tests as [Test, ...Test[]];
  const said = new Set(first.diagnostics.map((found) => JSON.stringify(found)));
  const more = rest.flatMap((each) => each.diagnostics).filter((found) => !said.has(JSON.stringify(found)));
  const basis = joinedBasis(tests.flatMap((each) => each.basis ?? []));
  return { verdict: "pass", stage: first.stage, diagnostics: [...first.diagnostics, ...more], ...(basis && { basis }) };
}

function statusOf(
  name: RunnerName,
  { examined, aside }: Test,
  outside?: Simulator[],
): CheckResult["simulators"][number]["verdict"] {
  if (!outside && !installedSimulators().some((each) => each === name)) return "not-installed";
  if (aside.some(({ simulator }) => simulator.name === name)) return "set-aside";
  return examined.find(({ simulator }) => simulator.name === name)?.verdict ?? "not-run";
}

function runsOf({ name: test, examined }: Test): CheckResult["runs"] {
  return examined.flatMap(({ simulator, program, runs }) =>
    runs.map(({ verdict, seed, powerup, time, transcript, log }) => ({
      ...{ simulator: simulator.name, verdict, test, seed, powerup, time },
      output: withUserPlaces(program.unit, transcript.excerpt),
      ...(log && { log: `${folderNameOf(test)}/${log}` }),
    })),
  );
}

function leftOutOf(cases: { name: string; seeds: number[] }[], tests: Test[]): LeftOutSeeds[] {
  return cases.flatMap(({ name, seeds }, at) => {
    const ran = new Set(tests[at]?.examined.flatMap(({ runs }) => runs.map(({ seed }) => seed)));
    const why = tests[at]?.verdict !== "pass" ? "failure" : ran.size < MAX_SEEDS ? "unseeded" : "limit";
    const left = seeds.filter((seed) => !ran.has(seed));
    return left.length > 0 ? [{ test: name, seeds: asRanges(left), why }] : [];
  });
}
