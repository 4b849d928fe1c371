import { badInput } from "../../../shared/error.ts";
import { MAX_RUNS, MAX_SEED, type SimulatorName, type Task } from "../../../shared/task/schema.ts";
import type { TestChoice } from "../../../shared/task/tests.ts";
import { count } from "../../../shared/text/count.ts";
import { memoryIn } from "../../text/bytes.ts";
import { type SlurmFlags, type SlurmOptions, slurmOptions } from "../slurm/options.ts";

/** The flags as they were typed. */
export interface RegressFlags extends SlurmFlags {
  test?: string[];
  tag?: string[];
  seeds?: string;
  firstSeed?: string;
  jobs?: string;
  memory?: string;
  simulator?: SimulatorName;
  coverage?: boolean;
  waves?: Task["waves"];
  rerun?: boolean;
  restart?: boolean;
  shard?: string;
  merge?: string[];
}

/** The `index`th of `of` parts, from 1. */
export interface Shard {
  index: number;
  of: number;
}

export interface RegressOptions extends Pick<RegressFlags, "simulator" | "waves" | "rerun" | "restart" | "merge"> {
  choice: TestChoice;
  seeds?: number;
  firstSeed?: number;
  jobs?: number;
  memoryBytes?: number;
  coverage: boolean;
  shard?: Shard;
  slurm?: SlurmOptions;
}

const CONFLICTS: [keyof RegressFlags, (keyof RegressFlags)[]][] = [
  ["merge", ["shard", "slurm", "rerun", "restart"]],
  ["shard", ["slurm", "rerun"]],
  ["rerun", ["restart", "seeds", "firstSeed", "test", "tag"]],
];

export function regressOptions(flags: RegressFlags): RegressOptions {
  const flagOf = (key: string): string => `--${key.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`;
  for (const [one, others] of CONFLICTS) {
    const other = others.find((key) => flags[one] !== undefined && flags[key] !== undefined);
    if (other) throw badInput(`${flagOf(one)} and ${flagOf(other)} cannot go together.`, `Leave out ${flagOf(other)}.`);
  }
  const number = (key: "seeds" | "firstSeed" | "jobs", max: number): number | undefined =>
    flags[key] === undefined ? undefined : count(flagOf(key), flags[key], max);
  const memoryBytes = flags.memory === undefined ? undefined : memoryIn(flags.memory);
  if (memoryBytes === 0)
    throw badInput(`--memory cannot be "${flags.memory?.slice(0, 100)}".`, "Give an amount such as 32GB.");
  const { simulator, waves, rerun, restart, merge } = flags;
  return {
    ...{ simulator, waves, rerun, restart, merge, memoryBytes },
    choice: { tests: flags.test, tags: flags.tag?.flatMap((typed) => typed.split(",")) },
    seeds: number("seeds", MAX_RUNS),
    firstSeed: number("firstSeed", MAX_SEED - MAX_RUNS),
    jobs: number("jobs", 1024),
    coverage: Boolean(flags.coverage),
    shard: flags.shard === undefined ? undefined : shardOf(flags.shard),
    slurm: slurmOptions(flags),
  };
}

function shardOf(typed: string): Shard {
  const [, index = 0, of = 0] = (/^\s*(\d{1,5})\s*\/\s*(\d{1,5})\s*$/.exec(typed) ?? []).map(Number);
  if (index >= 1 && index <= of) return { index, of };
  throw badInput(`--shard cannot be "${typed.slice(0, 100)}".`, "Give I/N, with I from 1 to N, such as 2/8.");
}
