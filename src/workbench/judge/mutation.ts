import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { isError, type MutationSummary, type Place } from "../../shared/check/result.ts";
import { gradedKeys } from "./assertion-tally.ts";
import type { Examination } from "./examine.ts";
import { type Program, programTexts } from "./instrument/program.ts";
import { inOwnScratch, type JudgeJob } from "./job.ts";
import { judgeRun } from "./rules/run-verdict.ts";
import { simulate } from "./run/simulate.ts";
import { assertionBodies } from "./source/assertions.ts";
import { describeMutant, findMutants, type Mutant } from "./source/mutants.ts";
import { originOf } from "./source/unit.ts";

/** A share is measured on this many, drawn by the seed. */
const SAMPLE = 20;
/** An assertion that has caught nothing gets this many chances. */
const MOST = 120;
/** Fixed, so that the result does not depend on the number of cores. */
const BATCH = 4;
const LISTED_LINES = 200;

export interface MutationResult extends MutationSummary {
  /** Mutants caught, by the assertion's key. */
  catches: Map<string, number>;
}

/** One bug, as it is in each build that has its line. */
interface Bug {
  place: { file: string; line: number };
  target?: string;
  forms: Map<Program, Mutant>;
}

/**
 * Injects bugs into the design, one at a time, and runs the tests on each. `bases` has one examination of each test. If
 * the task has assertions, only they can catch a bug.
 */
export async function mutate(
  job: JudgeJob,
  bases: Examination[],
  isUnreached: (place: Bug["place"]) => boolean,
): Promise<MutationResult> {
  const { task } = job.snapshot;
  const programs = [...new Set(bases.map(({ program }) => program))];
  const all = bugsOf(programs, task.seeds[0] ?? 1);
  const unreached = all.filter(({ place }) => isUnreached(place));
  const result: MutationResult = { tried: 0, caught: 0, survivors: [], catches: new Map() };
  if (unreached.length > 0) result.unreached = { count: unreached.length, of: all.length, lines: linesOf(unreached) };
  const limit = pLimit(availableParallelism());

  const tryAll = async (bugs: Bug[], isScored: boolean): Promise<void> => {
    const outcomes = await Promise.all(
      bugs.map((bug) => limit(() => inOwnScratch(job, (own) => attempt(own, bases, bug)))),
    );
    for (const [index, { forms }] of bugs.entries()) {
      const outcome = outcomes[index];
      for (const key of outcome?.by ?? []) result.catches.set(key, (result.catches.get(key) ?? 0) + 1);
      if (!outcome || !isScored) continue;
      result.tried++;
      const [[program, mutant]] = [...forms] as [[Program, Mutant]];
      if (outcome.caught) result.caught++;
      else result.survivors.push(describeMutant(program.unit, mutant));
    }
  };

  let queue = all.filter(({ place }) => !isUnreached(place));
  job.progress({ type: "step", text: "Injecting bugs into the design" });
  while (task.mutation && result.tried < SAMPLE && queue.length > 0)
    await tryAll(queue.splice(0, SAMPLE - result.tried), true);

  // Then aim at the signals of the assertions that still have nothing. That is no fair sample, so it moves no share.
  const watched = new Map(programs.flatMap(signalsByAssertion));
  for (let spent = 0; spent < MOST && queue.length > 0; spent += BATCH) {
    const idle = [...watched].filter(([key]) => !result.catches.has(key));
    if (idle.length === 0) break;
    const signals = new Set(idle.flatMap(([, names]) => names));
    const isAimed = ({ target = "" }: Bug): boolean => signals.has(target);
    queue = [...queue.filter(isAimed), ...queue.filter((bug) => !isAimed(bug))];
    await tryAll(queue.splice(0, BATCH), !task.mutation);
  }
  return result;
}

/** Undefined if the bug compiles in no build. */
async function attempt(
  { scratch, idleFolders }: JudgeJob,
  bases: Examination[],
  { forms }: Bug,
): Promise<{ caught: boolean; by: string[] } | undefined> {
  const by = new Set<string>();
  let hasRun = false;
  for (const [program, mutant] of forms) {
    const tests = bases.filter((base) => base.program === program);
    const own = ({ job }: Examination): JudgeJob => ({ ...job, scratch, idleFolders, keep: undefined });
    const [first] = tests as [Examination];
    const compiled = await first.simulator.compile(
      own(first),
      program.unit,
      programTexts(program, [mutant.edit]),
      "mutant",
    );
    if (compiled.diagnostics.some(isError)) continue;
    hasRun = true;
    const graded = gradedKeys(program);
    for (const base of tests) {
      const { task } = base.job.snapshot;
      // Many bugs hang a testbench. The margin is wide, because a hang counts as caught.
      const timeout = Math.min(task.timeout, 5 + 50 * Math.max(...base.runs.map(({ seconds }) => seconds)));
      for (const conditions of base.runs.filter(({ powerup }) => powerup === base.runs[0]?.powerup)) {
        const maxFailures = graded.size > 0 ? 100_000 : 50;
        const run = await simulate({ ...own(base), coverage: undefined }, { ...base, compiled }, conditions, {
          timeout,
          maxFailures,
        });
        if (task.assertions.length === 0 && judgeRun(task, program, run, base.simulator.name).verdict !== "pass")
          return { caught: true, by: [] };
        for (const [checkpoint, key] of graded) if (run.transcript.reached.has(checkpoint)) by.add(key);
      }
    }
  }
  return hasRun ? { caught: by.size > 0, by: [...by] } : undefined;
}

/** In the order of the first build's shuffle. */
function bugsOf(programs: Program[], seed: number): Bug[] {
  const bugs = new Map<string, Bug>();
  for (const program of programs) {
    const seen = new Map<string, number>();
    for (const mutant of findMutants(program.unit, seed)) {
      const { part, start, text } = mutant.edit;
      const { file, line } = originOf(part, mutant.token);
      const name = JSON.stringify([file, line, start - part.text.lastIndexOf("\n", start), text]);
      // A file may be included twice.
      seen.set(name, (seen.get(name) ?? 0) + 1);
      const key = `${name}${seen.get(name)}`;
      if (!bugs.has(key)) bugs.set(key, { place: { file, line }, target: mutant.target, forms: new Map() });
      bugs.get(key)?.forms.set(program, mutant);
    }
  }
  return [...bugs.values()];
}

function signalsByAssertion(program: Program): [string, string[]][] {
  const bodyOf = assertionBodies(program.unit);
  return [...gradedKeys(program)].map(([checkpoint, key]) => [
    key,
    [program.checkpoints[checkpoint]?.assertion ?? []].flat().flatMap(bodyOf),
  ]);
}

function linesOf(bugs: Bug[]): Place[] {
  const places = new Map(bugs.map(({ place }) => [`${place.file}:${place.line}`, place]));
  const sorted = [...places.values()].sort((a, b) => a.file.localeCompare(b.file, "en") || a.line - b.line);
  return sorted.slice(0, LISTED_LINES);
}
