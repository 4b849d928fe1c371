import { badInput } from "../error.ts";
import { grouped } from "../system/grouped.ts";
import { hashOf, shortHash } from "../system/hash.ts";
import { printable } from "../text/printable.ts";
import { suggest } from "../text/suggest.ts";
import { MAX_RUNS, type Task, type TaskTest } from "./schema.ts";

/** The name of the one test of a task that has no `tests`. */
export const DEFAULT_TEST = "default";
/** In a plusarg, this stands for the run's seed. */
export const SEED = /\$SEED\b|\$\{SEED\}/g;
const MAX_CASES = 10_000;

/** A test at one point of its sweep. */
export interface TestCase {
  /** Such as smoke, or smoke:WIDTH=8. */
  name: string;
  /** Without the sweep's point. */
  test: string;
  tags: string[];
  /** A number means the seeds from 1 to it. */
  seeds: number | number[];
  /** What it has in place of the task's own keys. */
  keys: Pick<Task, "top" | "plusargs" | "defines" | "parameters" | "env" | "timeout">;
}

export interface TestChoice {
  /** Names, which may have *. */
  tests?: string[];
  tags?: string[];
}

/** Every test of a task, at every point of its sweep. */
export function casesOf(task: Task): TestCase[] {
  const named = Object.entries(task.tests);
  const tests: [string, Partial<TaskTest>][] = named.length > 0 ? named : [[DEFAULT_TEST, {}]];
  const sweeps = tests.map(([, own]) => {
    const inherited = Object.entries(task.sweep).filter(([name]) => !Object.hasOwn(own.parameters ?? {}, name));
    return Object.entries({ ...Object.fromEntries(inherited), ...own.sweep });
  });
  const sizes = sweeps.map((sweep) => sweep.reduce((all, [, values]) => all * values.length, 1));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const runs = tests.reduce((sum, [, { seeds = task.seeds }], at) => sum + countOfSeeds(seeds) * (sizes[at] ?? 0), 0);
  if (total > MAX_CASES || runs > MAX_RUNS) {
    const made = `${total} cases and ${runs} runs`;
    throw badInput(`The task's tests and sweeps make ${made}.`, `Keep them to ${MAX_CASES} and ${MAX_RUNS}.`);
  }

  const cases = tests.flatMap(([test, own], at) =>
    pointsOf(sweeps[at] ?? []).map((point) => ({
      name: [test, point.map((pair) => pair.join("=")).join(",")].filter(Boolean).join(":"),
      test,
      tags: own.tags ?? [],
      seeds: own.seeds ?? task.seeds,
      keys: {
        top: own.top ?? task.top,
        // The first of two plusargs wins, and the last of two macros.
        plusargs: [...(own.plusargs ?? []), ...task.plusargs],
        defines: [...task.defines, ...(own.defines ?? [])],
        parameters: { ...task.parameters, ...own.parameters, ...Object.fromEntries(point) },
        env: { ...task.env, ...own.env },
        timeout: own.timeout ?? task.timeout,
      },
    })),
  );
  // Some disks would keep their results in one folder.
  const [one, other] =
    [...grouped(cases, ({ name }) => name.normalize().toLowerCase()).values()].find(({ length }) => length > 1) ?? [];
  if (!other) return cases;
  throw badInput(printable(`The tests ${one?.name} and ${other.name} differ only in their case.`), "Rename one.");
}

function pointsOf(sweep: [string, string[]][]): [string, string][][] {
  return sweep.reduce<[string, string][][]>(
    (points, [name, values]) =>
      points.flatMap((point) => [...new Set(values)].map((value): [string, string][] => [...point, [name, value]])),
    [[]],
  );
}

export const countOfSeeds = (seeds: TestCase["seeds"]): number => (typeof seeds === "number" ? seeds : seeds.length);

export function seedsOf(seeds: TestCase["seeds"], first = 1): number[] {
  return typeof seeds === "number" ? Array.from({ length: seeds }, (_, at) => first + at) : [...new Set(seeds)];
}

/** Cases with the same key run the same program. */
export const buildKeyOf = ({ keys: { top, defines, parameters } }: Pick<TestCase, "keys">): string =>
  JSON.stringify([top, defines, Object.entries(parameters).sort()]);

/** The cases that match any of the names, and have any of the tags. A name or tag that matches none is an error. */
export function chooseCases<Case extends TestCase>(all: Case[], { tests = [], tags = [] }: TestChoice): Case[] {
  const matching = (what: string, typed: string[], namesOf: (each: Case) => string[]): Set<Case> =>
    new Set(
      typed.length === 0
        ? all
        : typed.flatMap((wanted) => {
            const exact = all.filter((each) => namesOf(each).includes(wanted));
            const found = exact.length > 0 ? exact : all.filter((each) => namesOf(each).some(wildcard(wanted)));
            if (found.length > 0) return found;
            const known = [...new Set(all.flatMap(namesOf))].slice(0, 50);
            throw badInput(printable(`There is no ${what} "${wanted}".`), printable(suggest(wanted, known)));
          }),
    );
  const byName = matching("test", tests, ({ test, name }) => [test, name]);
  const byTag = matching("tag", tags, (each) => each.tags);
  const chosen = all.filter((each) => byName.has(each) && byTag.has(each));
  if (chosen.length > 0) return chosen;
  throw badInput("No test has both such a name and such a tag.", "Leave out --test or --tag.");
}

function wildcard(typed: string): (name: string) => boolean {
  const pieces = typed.trim().normalize().slice(0, 200).split(/\*+/).slice(0, 6);
  const pattern = new RegExp(`^${pieces.map((piece) => piece.replace(/\W/g, "\\$&")).join(".*")}$`, "i");
  return (name) => pattern.test(name.normalize());
}

/** A name as one part of a path. Two names never share one. */
export function folderNameOf(name: string): string {
  const plain = name.replace(/[^\p{L}\p{N}_=,.+:-]+|^[.-]/gu, "_").slice(0, 60);
  return (plain === name ? name : `${plain}~${shortHash(hashOf(name)).slice(0, 6)}`).replaceAll(":", "@");
}
