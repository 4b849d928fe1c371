import * as z from "zod";
import { compilePattern } from "./pattern.ts";

export const SIMULATORS = ["verilator", "icarus", "sukimasim"] as const;
export type SimulatorName = (typeof SIMULATORS)[number];

const lowerCase = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
const text = (fix: string): z.ZodString => z.string(fix).trim().min(1, fix);

/** A list; a single item needs no brackets. */
function list<Item extends z.ZodType>(item: Item, fix: string): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item, fix).max(10_000, fix));
}

function number(min: number, max: number, fix: string): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === "string" && value.trim() ? Number(value) : value),
    z.number(fix).min(min, fix).max(max, fix),
  );
}

const PATHS = "List paths relative to task.yaml, such as [rtl/dut.sv].";
const paths = list(text(PATHS), PATHS);
const PATTERN =
  'Write text, such as "TEST PASSED", or a regular expression between slashes. An empty line must not match it.';
function isPattern(typed: string): boolean {
  try {
    return !compilePattern(typed).test("");
  } catch {
    return false;
  }
}
const pattern = z
  .string(PATTERN)
  .refine(isPattern, PATTERN)
  // It comes with text copied from a page. A `fail` pattern that has one would never match.
  .refine((typed) => !typed.includes("\u00a0"), "It has a no-break space. Type its spaces again.");
const DEFINES = "List macros as NAME or NAME=VALUE, such as [WIDTH=8].";
const PLUSARGS =
  "List arguments for the testbench, such as [+UVM_TESTNAME=smoke]. A simulator's options, such as -GN=5, +define+ " +
  "or +verilator+, are not allowed: macros go under `defines`, and folders under `include`.";
const WAIVE = "List assertions by label, or checks by place, such as [a_grant, tb.sv:12].";
const SEEDS = "List up to 100 whole numbers from 1 to 2147483647, such as [1, 2, 3].";
const TOP = "Name the testbench's top module, such as: top: tb";
const FINISH = "Give the file and line of a $finish or $stop, such as tb.sv:12.";
const LIBRARIES = "List libraries that lab.yaml declares, such as [uvm].";
const NAMES = `List some of: ${SIMULATORS.join(", ")}.`;

/** task.yaml, as the user types it. docs/tasks.md explains each key. */
export const taskSchema = z.strictObject({
  format: z.literal(["1", 1], "This airlab reads format 1. Update airlab.").optional(),
  top: text(TOP).regex(/^[A-Za-z_][\w$]*$/, TOP),
  design: paths.default([]),
  testbench: paths.refine((files) => files.length > 0, PATHS),
  assertions: paths.default([]),
  edit: paths.optional(),
  include: paths.default([]),
  data: paths.default([]),
  defines: list(text(DEFINES).regex(/^[A-Za-z_]\w*(=.*)?$/, DEFINES), DEFINES).default([]),
  plusargs: list(text(PLUSARGS).regex(/^(?!\+*(-|(verilator|define|incdir|libext)\+))/, PLUSARGS), PLUSARGS).default(
    [],
  ),
  seeds: list(number(1, 2 ** 31 - 1, SEEDS).refine(Number.isInteger, SEEDS), SEEDS)
    .refine((seeds) => seeds.length > 0 && seeds.length <= 100, SEEDS)
    .default([1]),
  libraries: list(text(LIBRARIES).regex(/^\w[\w.-]*$/, LIBRARIES), LIBRARIES).default([]),
  goal: z.string("Describe the goal in a sentence or two.").optional(),
  pass: pattern.optional(),
  fail: pattern.optional(),
  excuse: list(pattern, PATTERN).default([]),
  smoke: z.boolean("Write true or false.").default(false),
  waive: list(text(WAIVE).regex(/^([A-Za-z_][\w$]*|.+:[1-9]\d*)$/, WAIVE), WAIVE).default([]),
  finish: text(FINISH)
    .regex(/^.+:\s*[1-9]\d*$/, FINISH)
    .optional(),
  warnings: z.preprocess(lowerCase, z.enum(["allow", "fail"], 'Write "fail" or "allow".')).default("allow"),
  mutation: number(0, 1, "Give a share from 0 to 1, such as 0.5.").optional(),
  simulators: list(z.preprocess(lowerCase, z.enum(SIMULATORS, NAMES)), NAMES)
    .refine((names) => names.length > 0, NAMES)
    .optional(),
  timeout: number(0.1, 86_400, "Give seconds, such as 20; at most 86400.").default(20),
  memory: number(1, 1024, "Give gigabytes, such as 4.").default(4),
  powerup: z.preprocess(lowerCase, z.enum(["unknown", "zero"], 'Write "unknown" or "zero".')).default("unknown"),
  optimize: z.boolean("Write true or false.").default(false),
});

export type TaskFile = z.output<typeof taskSchema>;

/** A task with its file lists and wildcards expanded. Paths are relative to `folder`, and may start with "../". */
export interface Task extends Omit<TaskFile, "edit" | "finish" | "format"> {
  /** Where task.yaml is, on the machine that loaded it. */
  folder: string;
  edit: string[];
  finish?: { file: string; line: number };
}
