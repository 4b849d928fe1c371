import { badInput } from "../../../../shared/error.ts";
import { type SimulatorName, taskSchema, withEveryKey } from "../../../../shared/task/schema.ts";
import type { TaskSnapshot } from "../../../../shared/task/snapshot.ts";

export interface SuiteTask {
  name: string;
  snapshot: TaskSnapshot;
  instructions?: Buffer;
  /** Files of the snapshot that only the judge may see. */
  hidden?: string[];
  /** The suite's own answer, which is never in the snapshot as a design, and the simulators to try it on, in order. */
  reference?: { design: Buffer; simulators: SimulatorName[] };
}

/** A task that says nothing about a model. */
export interface LeftOut {
  name: string;
  reason: string;
}

/** A task that has been found, and is read only if it is chosen. */
export interface SuiteEntry {
  name: string;
  read(): Promise<SuiteTask | LeftOut>;
}

export interface Suite {
  kind: "tasks" | "verilog-eval" | "rtllm";
  path: string;
  problems: SuiteTask[];
  leftOut: LeftOut[];
}

export interface Exercise {
  folder: string;
  goal: string;
  top: string;
  design: string;
  pass: string;
  testbench: Map<string, Buffer>;
  data?: Map<string, Buffer>;
  reference: NonNullable<SuiteTask["reference"]>;
}

/** The limit that VerilogEval gives a simulation. */
const RUN_SECONDS = 30;

/** A design to write from nothing. The model sees the goal and an empty file. */
export function problemFrom(name: string, exercise: Exercise): SuiteTask {
  const { folder, goal, top, design, pass, testbench, data = new Map<string, Buffer>(), reference } = exercise;
  if (!goal.trim()) throw badInput("Its prompt is empty.", "Copy the suite again.");
  const typed = { top, pass, design, testbench: [...testbench.keys()], data: [...data.keys()], timeout: RUN_SECONDS };
  const { format: _, ...keys } = taskSchema.parse(typed);
  const task = withEveryKey({
    ...keys,
    folder,
    goal: goal.replaceAll("\r\n", "\n"),
    edit: [design],
    finish: undefined,
  });
  const hidden = new Map([...testbench, ...data]);
  const files = new Map([[design, Buffer.alloc(0)], ...hidden]);
  return { name, snapshot: { task, files, folders: [] }, hidden: [...hidden.keys()], reference };
}
