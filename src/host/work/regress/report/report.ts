import { relative } from "node:path";
import { summarizeCoverage } from "../../../../shared/check/coverage.ts";
import type { CoverageSummary, Diagnostic, TaskVerdict } from "../../../../shared/check/result.ts";
import { Exit, type ExitCode } from "../../../../shared/error.ts";
import { failureTime, signatureOf, type WavePicture } from "../../../../shared/regress/outcome.ts";
import { grouped } from "../../../../shared/system/grouped.ts";
import { DEFAULT_TEST } from "../../../../shared/task/tests.ts";
import { shellWord } from "../../../../shared/text/shell-quote.ts";
import { type NodeRecord, nodesOf } from "../../../lab/lab-record.ts";
import { COVERAGE_FILES, RESULT_FILES } from "../../results/folder.ts";
import type { DoneRun } from "../journal.ts";
import { byTask, countRuns, type PlannedTest } from "../plan.ts";
import type { RegressEvidence } from "./evidence.ts";
import { gradeTask, type TaskGrade } from "./task-grade.ts";

export interface RegressRun {
  task: string;
  test: string;
  seed: number;
  verdict: TaskVerdict | "not-run";
  /** Null if it was not run. */
  log: string | null;
  seconds?: number;
  node?: string;
  /** The rest are of a run that did not pass. This is an index into `groups`. */
  group?: number;
  error?: string;
  /** Of the first error, in simulation time. */
  time?: string;
  waves?: string;
  command?: string;
}

/** The runs of a task whose first error is the same. */
export interface FailureGroup {
  count: number;
  /** The run that failed soonest, with its error and the signals around that. */
  shortest: RegressRun;
  error: Diagnostic;
  picture?: WavePicture;
}

export interface TestTally {
  task: string;
  test: string;
  passed: number;
  failed: number;
  notRun: number;
  seconds: number;
}

/** What `regress --json` prints. */
export interface RegressReport {
  format: 1;
  /** incomplete: nothing failed, but something was not run or could not be judged. */
  verdict: "pass" | "fail" | "incomplete";
  /** Such as 2/8. The verdict is then of that shard's runs alone. */
  shard?: string;
  /** Runs of a --rerun that passed before the sources changed, or whose test is gone. They are not among `runs`. */
  notRepeated?: number;
  seconds: number;
  tasks: TaskGrade[];
  tests: TestTally[];
  groups: FailureGroup[];
  coverage?: CoverageSummary;
  nodes: NodeRecord[];
  files: Record<keyof typeof RESULT_FILES, string> & Partial<Record<keyof typeof COVERAGE_FILES, string>>;
  runs: RegressRun[];
}

export function reportOf(evidence: RegressEvidence): RegressReport {
  const { plan, tests, journal, folder, coverage, options } = evidence;
  const rows = tests.map((test) => test.seeds.map((seed) => rowOf(evidence, test, seed)));
  const groups = groupsOf(tests, rows, journal);
  const tasks = [...byTask(tests)].map(([task, own]) => gradeTask(task, own, evidence));
  const runs = rows.flat();
  const verdicts = [...new Set([...runs, ...tasks].map(({ verdict }) => verdict))];
  const isOpen = (verdict: string): boolean => /^(not-run|unsupported|incomplete)$/.test(verdict);
  const notRepeated = options.rerun ? countRuns(plan.list.tests) - countRuns(tests) : 0;
  const names = { ...RESULT_FILES, ...(coverage && COVERAGE_FILES) };
  // A shard may be one of more than there are runs.
  const isEmpty = runs.length === 0 && !options.shard;
  return {
    format: 1,
    verdict: verdicts.some((each) => each !== "pass" && !isOpen(each))
      ? "fail"
      : verdicts.some(isOpen) || isEmpty
        ? "incomplete"
        : "pass",
    ...(options.shard && { shard: `${options.shard.index}/${options.shard.of}` }),
    ...(notRepeated > 0 && { notRepeated }),
    seconds: evidence.seconds,
    tasks,
    tests: tests.map((test, at) => tallyOf(test, rows[at] ?? [])),
    groups,
    ...(coverage && { coverage: summarizeCoverage(coverage.all) }),
    nodes: nodesOf(journal.labs),
    files: Object.fromEntries(
      Object.entries(names).map(([key, name]) => [key, folder.pathOf(name)]),
    ) as RegressReport["files"],
    runs,
  };
}

export const exitCodeOfRegression = ({ verdict }: RegressReport): ExitCode =>
  ({ pass: Exit.yes, fail: Exit.no, incomplete: Exit.couldNotRun })[verdict];

function rowOf(evidence: RegressEvidence, test: PlannedTest, seed: number): RegressRun {
  const named = { task: test.task.name, test: test.name, seed };
  const done = evidence.journal.run(test, seed);
  if (!done) return { ...named, verdict: "not-run", log: null };
  const { verdict, log, seconds, waves, failure } = done.outcome;
  const placeOf = (file: string): string => evidence.folder.pathOf(`${test.folder}/${seed}/${file}`);
  const row = { ...named, verdict, log: placeOf(log), seconds, node: done.node };
  if (!failure) return row;
  const command = commandFor(evidence, test, done);
  return { ...row, error: failure.error.message, time: failure.time, waves: waves && placeOf(waves), command };
}

function commandFor(
  { command, plan }: RegressEvidence,
  { task, name }: PlannedTest,
  { seed, outcome }: DoneRun,
): string {
  const near = relative(process.cwd(), task.path) || ".";
  const simulator = plan.list.simulator ?? outcome.failure?.only;
  const words = [
    near.startsWith("..") ? task.path : near.replace(/^-/, "./-"),
    ...(name === DEFAULT_TEST && Object.keys(task.snapshot.task.tests).length === 0 ? [] : ["--test", name]),
    ...["--seed", `${seed}`],
    ...(simulator ? ["--simulator", simulator] : []),
    ...(plan.list.coverage && !task.snapshot.task.coverage ? ["--coverage"] : []),
  ];
  return `${command} check ${words.map(shellWord).join(" ")}`;
}

/** The largest first. It gives each failing row its group. */
function groupsOf(tests: PlannedTest[], rows: RegressRun[][], journal: RegressEvidence["journal"]): FailureGroup[] {
  const failed = tests.flatMap((test, at) =>
    (rows[at] ?? []).flatMap((row) => {
      const failure = journal.run(test, row.seed)?.outcome.failure;
      return failure ? [{ row, failure }] : [];
    }),
  );
  const members = grouped(failed, ({ row, failure }) => `${row.task} ${signatureOf(failure.error)}`);
  return [...members.values()]
    .sort((a, b) => b.length - a.length)
    .map((all, group) => {
      for (const { row } of all) row.group = group;
      const { row, failure } = all.reduce((best, each) =>
        (failureTime(each) - failureTime(best) ||
          each.row.seed - best.row.seed ||
          Number(!each.failure.picture) - Number(!best.failure.picture)) < 0
          ? each
          : best,
      );
      return { count: all.length, shortest: row, error: failure.error, picture: failure.picture };
    });
}

function tallyOf({ task, name }: PlannedTest, rows: RegressRun[]): TestTally {
  const countOf = (wanted: string): number => rows.filter(({ verdict }) => verdict === wanted).length;
  const [passed, notRun] = [countOf("pass"), countOf("not-run")];
  const seconds = Number(rows.reduce((sum, row) => sum + (row.seconds ?? 0), 0).toFixed(3));
  return { task: task.name, test: name, passed, failed: rows.length - passed - notRun, notRun, seconds };
}
