import { basename, join, relative } from "node:path";
import type { JudgeOptions } from "../check/options.ts";
import { badInput } from "../error.ts";
import { count } from "../text/count.ts";
import { printable } from "../text/printable.ts";
import { CURLY_QUOTE } from "../text/yaml-file.ts";
import { isFile, typedPath } from "./paths.ts";
import { MAX_SEED, type Task, type TaskFile, taskSchema } from "./schema.ts";

const flagSchema = taskSchema.pick({ pass: true, fail: true, finish: true, excuse: true, waive: true, smoke: true });

/** The keys of a task that the command line can give too. */
export type TaskFlags = Partial<Pick<TaskFile, keyof typeof flagSchema.shape>>;

/** A flag replaces the task's key, or adds to its list. */
export function withFlags(task: Task, { pass, fail, finish, excuse, waive, smoke }: TaskFlags): Task {
  const typed = { pass, fail, finish, excuse, waive, smoke };
  const curly = Object.entries(typed).find(([, value]) => [value].flat().some((each) => CURLY_QUOTE.test(`${each}`)));
  if (curly) throw badInput(`--${curly[0]} has curly quotes.`, 'Type straight quotes (") in their place.');
  const parsed = flagSchema.safeParse(typed);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw badInput(`--${String(issue?.path[0])} is not valid.`, issue?.message ?? "");
  }
  const flags = parsed.data;
  return {
    ...task,
    ...(flags.pass && { pass: flags.pass }),
    ...(flags.fail && { fail: flags.fail }),
    finish: flags.finish ? placeOfFlag(task, flags.finish) : task.finish,
    excuse: [...task.excuse, ...flags.excuse],
    waive: [...task.waive, ...flags.waive],
    smoke: flags.smoke || task.smoke,
  };
}

/** What --test, --seed and --coverage mean to the judge. */
export function runFlags({
  test,
  seed,
  coverage,
}: {
  test?: string;
  seed?: string;
  coverage?: boolean;
}): Pick<JudgeOptions, "test" | "seed" | "coverage"> {
  return {
    test,
    seed: seed === undefined ? undefined : count("--seed", seed, MAX_SEED),
    coverage: coverage ? { gaps: 20 } : undefined,
  };
}

/** Diagnostics give paths from the task's folder, and a shell completes them from the current one. */
function placeOfFlag({ folder, testbench }: Task, typed: string): Task["finish"] {
  const colon = typed.lastIndexOf(":");
  const name = typed.slice(0, colon).trim();
  const [namesake, other] = testbench.filter((path) => basename(path) === name).map((path) => join(folder, path));
  const file = [folder, "."].map((base) => typedPath(base, name)).find(isFile) ?? (other ? undefined : namesake);
  if (!file) throw badInput(printable(`--finish names "${name}", which is not a file.`), "Check the path.");
  return { file: relative(folder, file), line: Number(typed.slice(colon + 1)) };
}
