import * as z from "zod";
import { compilePattern } from "./pattern.ts";

export const SIMULATORS = ["verilator", "icarus", "sukimasim"] as const;
export type SimulatorName = (typeof SIMULATORS)[number];

export const COVERAGE_KINDS = ["line", "toggle", "functional"] as const;
export type CoverageKind = (typeof COVERAGE_KINDS)[number];
export const WAVE_FORMATS = ["vcd", "fst", "none"] as const;
export const MAX_SEED = 2 ** 31 - 1;
export const MAX_RUNS = 1_000_000;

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
const PARAMETERS = "Write the top module's parameters as NAME: VALUE, such as { WIDTH: 8 }.";
const ENV = "Write variables as NAME: VALUE, such as { PROJ: . }.";
/** With PYTHONOPTIMIZE, say, no `assert` is made. */
const STEERS_THE_RUN = /^(LD_|PYTHON|PYTEST_|(PY)?GPI_|LIBPYTHON_LOC$|PATH$|VERILATOR_SOLVER$)/;
const STEERS =
  "That variable changes what runs, so it could hide a failure. Folders of Python modules go under `include`.";
const FLAGS = "List a tool's flags under verilator, icarus or c, such as verilator: [--unroll-count 256].";
const SCALE = "Write a unit and a precision, such as 1ns/1ps.";
export const TIMESCALE = /^10{0,2} ?[munpf]?s ?\/ ?10{0,2} ?[munpf]?s$/i;

const settings = (name: z.ZodString, fix: string): z.ZodType<Record<string, string>> =>
  z.record(name, z.union([z.string(), z.boolean().transform(String)], fix), fix);
const toolFlags = list(text(FLAGS), FLAGS).default([]);
const top = text(TOP).regex(/^[A-Za-z_][\w$]*$/, TOP);
const defines = list(text(DEFINES).regex(/^[A-Za-z_]\w*(=.*)?$/, DEFINES), DEFINES).default([]);
const plusargs = list(
  text(PLUSARGS).regex(/^(?!\+*(-|(verilator|define|incdir|libext)\+))/, PLUSARGS),
  PLUSARGS,
).default([]);
const seed = number(1, MAX_SEED, SEEDS).refine(Number.isInteger, SEEDS);
const parameterName = z.string().regex(/^[A-Za-z_][\w$]*$/, PARAMETERS);
const parameters = settings(parameterName, PARAMETERS).default({});
const env = settings(
  z
    .string()
    .regex(/^[A-Za-z_]\w*$/, ENV)
    .refine((name) => !STEERS_THE_RUN.test(name), STEERS),
  ENV,
).default({});
const timeout = number(0.1, 86_400, "Give seconds, such as 20; at most 86400.");

const SWEEP = "List each parameter's values, such as { WIDTH: [8, 16] }.";
const sweep = z
  .record(
    parameterName,
    list(z.union([text(SWEEP), z.boolean().transform(String)], SWEEP), SWEEP).refine((all) => all.length > 0, SWEEP),
    SWEEP,
  )
  .default({});
const COUNT = `Give a number of seeds up to ${MAX_RUNS}, such as 50, or list up to 100, such as [3, 17].`;
const TAGS = "List words, such as [smoke, nightly].";
const TESTS = "Write each test as NAME: { plusargs: [+x], seeds: 10 }, with no dash before it.";
const TEST_NAME = "Name a test with up to 100 letters, digits, and any of _ . + = and -.";
const testSchema = z.strictObject(
  {
    ...{ top: top.optional(), plusargs, defines, parameters, sweep, env, timeout: timeout.optional() },
    seeds: z
      .union(
        [
          number(1, MAX_RUNS, COUNT).refine(Number.isInteger, COUNT),
          z.array(seed, COUNT).min(1, COUNT).max(100, COUNT),
        ],
        COUNT,
      )
      .optional(),
    tags: list(text(TAGS).regex(/^[^\s,*]+$/, TAGS), TAGS).default([]),
  },
  TESTS,
);
export type TaskTest = z.output<typeof testSchema>;

const COVERAGE = "Give a share of lines, such as 0.9 or 90%, or some of { line: 0.9, toggle: 0.8, functional: 1 }.";
const fromPercent = (value: unknown): unknown =>
  typeof value === "string" && /^[\d.]+ *%$/.test(value) ? `${Number.parseFloat(value)}e-2` : value;
const share = z.preprocess(fromPercent, number(0, 1, COVERAGE)).optional();

/** task.yaml, as the user types it. docs/tasks.md explains each key. */
export const taskSchema = z.strictObject({
  format: z.literal(["1", 1], "This airlab reads format 1. Update airlab.").optional(),
  top,
  design: paths.default([]),
  testbench: paths.refine((files) => files.length > 0, PATHS),
  assertions: paths.default([]),
  edit: paths.optional(),
  include: paths.default([]),
  data: paths.default([]),
  defines,
  plusargs,
  seeds: list(seed, SEEDS)
    .refine((seeds) => seeds.length > 0 && seeds.length <= 100, SEEDS)
    .default([1]),
  sweep,
  libraries: list(text(LIBRARIES).regex(/^\w[\w.-]*$/, LIBRARIES), LIBRARIES).default([]),
  parameters,
  timescale: text(SCALE)
    .regex(TIMESCALE, SCALE)
    .overwrite((scale) => scale.replaceAll(" ", "").toLowerCase())
    .optional(),
  env,
  tests: z
    .record(z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+=-]{0,99}$/u, TEST_NAME), testSchema, TESTS)
    .default({}),
  waivers: paths.default([]),
  flags: z.strictObject({ verilator: toolFlags, icarus: toolFlags, c: toolFlags }, FLAGS).prefault({}),
  cores: paths.default([]),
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
  coverage: z
    .preprocess(
      (value) => (typeof value === "string" ? { line: value } : value),
      z.strictObject({ line: share, toggle: share, functional: share }, COVERAGE),
    )
    .optional(),
  waves: z.preprocess(lowerCase, z.enum(WAVE_FORMATS, 'Write "vcd", "fst" or "none".')).optional(),
  simulators: list(z.preprocess(lowerCase, z.enum(SIMULATORS, NAMES)), NAMES)
    .refine((names) => names.length > 0, NAMES)
    .optional(),
  timeout: timeout.default(20),
  memory: number(1, 1024, "Give gigabytes, such as 4.").default(4),
  powerup: z.preprocess(lowerCase, z.enum(["unknown", "zero"], 'Write "unknown" or "zero".')).default("unknown"),
  optimize: z.boolean("Write true or false.").default(false),
});

export type TaskFile = z.output<typeof taskSchema>;

export type ToolFlags = TaskFile["flags"];

/** What a file gave that changes no result, and was left out. */
export interface TaskNote {
  file: string;
  skipped: string[];
}

/** A task with its file lists and wildcards expanded. Paths are relative to `folder`, and may start with "../". */
export interface Task extends Omit<TaskFile, "edit" | "finish" | "format" | "cores"> {
  /** Where task.yaml is, on the machine that loaded it. */
  folder: string;
  edit: string[];
  finish?: { file: string; line: number };
  /** The C and the Python that any key listed. `design`, `testbench` and `assertions` hold only Verilog. */
  dpi: string[];
  cocotb: string[];
  /** The files that -y found. */
  onDemand: string[];
  notes: TaskNote[];
}

/** A program may have made its task before some keys existed. */
export function withEveryKey(task: Omit<Task, "dpi" | "cocotb" | "onDemand" | "notes">): Task {
  const lists = { excuse: [], waive: [], waivers: [], dpi: [], cocotb: [], onDemand: [], notes: [] };
  const usual = {
    ...lists,
    smoke: false,
    parameters: {},
    tests: {},
    sweep: {},
    env: {},
    flags: { verilator: [], icarus: [], c: [] },
  };
  return Object.assign(usual, task);
}

/** Every file that the task lists as a source. */
export const listedFiles = ({ design, testbench, dpi, cocotb, assertions }: Task): string[] => [
  ...design,
  ...testbench,
  ...dpi,
  ...cocotb,
  ...assertions,
];

/** Whether its check injects bugs. */
export const mutates = ({ assertions, mutation }: Task): boolean => (mutation ?? assertions.length) > 0;
