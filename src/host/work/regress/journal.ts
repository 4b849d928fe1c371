import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { outcomeSchema } from "../../../shared/regress/outcome.ts";
import { SIMULATORS } from "../../../shared/task/schema.ts";
import { type LabRecord, labRecordSchema } from "../../lab/lab-record.ts";
import { appendLine, LineFollower } from "../../text/appended-lines.ts";
import type { PlannedTest } from "./plan.ts";

const named = { task: z.string(), test: z.string() };
const headSchema = z.object({
  list: z.object({
    tests: z.array(z.object({ ...named, seeds: z.array(z.number()) })),
    coverage: z.boolean(),
    simulator: z.enum(SIMULATORS).optional(),
  }),
  /** The same for each shard of one regression. */
  planKey: z.string(),
});
const runSchema = z.object({
  ...named,
  seed: z.number(),
  key: z.string(),
  node: z.string(),
  outcome: outcomeSchema,
  /** The results' folder may lie where a lab can change that file. */
  coverageHash: z.string().optional(),
});
const faultSchema = z.object({ ...named, message: z.string(), remedy: z.string() });
export const entrySchema = z.object({
  format: z.literal(1),
  head: headSchema.optional(),
  run: runSchema.optional(),
  fault: faultSchema.optional(),
  lab: labRecordSchema.optional(),
  /** Every run has been made, or cannot be. */
  isOver: z.boolean().optional(),
});

export type RunEntry = Omit<z.output<typeof entrySchema>, "format">;
export type DoneRun = z.output<typeof runSchema>;
type Test = Pick<PlannedTest, "task" | "name">;

const nameOf = (task: string, test: string): string => JSON.stringify([task, test]);

/** What a regression has found so far. It lies in AIRLAB_HOME, where no lab can add a pass to it. */
export class RunJournal {
  head?: RunEntry["head"];
  isOver = false;
  labs: LabRecord[] = [];
  readonly #runs = new Map<string, Map<number, DoneRun>>();
  readonly #faults = new Map<string, RunEntry["fault"]>();

  /** A line that cannot be read, such as one that a kill cut short, is a run that is made again. */
  constructor(readonly file: string) {
    for (const entry of new LineFollower(file, entrySchema).read()) this.#note(entry);
  }

  add(entry: RunEntry): void {
    appendLine(this.file, { format: 1, ...entry });
    this.#note(entry);
  }

  /** It may be from other sources. */
  lastRun({ task, name }: Test, seed: number): DoneRun | undefined {
    return this.#runs.get(nameOf(task.name, name))?.get(seed);
  }

  run(test: PlannedTest, seed: number): DoneRun | undefined {
    const last = this.lastRun(test, seed);
    return last?.key === test.key ? last : undefined;
  }

  fault({ task, name }: Test): RunEntry["fault"] {
    return this.#faults.get(nameOf(task.name, name));
  }

  /** Starts over, with some of the runs that it has. */
  begin(head: NonNullable<RunEntry["head"]>, kept: DoneRun[]): void {
    const labs = kept.length > 0 ? this.labs : [];
    const entries: RunEntry[] = [{ head }, ...labs.map((lab) => ({ lab })), ...kept.map((run) => ({ run }))];
    const draft = `${this.file}.new`;
    mkdirSync(dirname(draft), { recursive: true, mode: 0o700 });
    writeFileSync(draft, "");
    for (const entry of entries) appendLine(draft, { format: 1, ...entry });
    renameSync(draft, this.file);
    this.#runs.clear();
    this.#faults.clear();
    [this.labs, this.isOver] = [[], false];
    for (const entry of entries) this.#note(entry);
  }

  #note({ head, run, fault, lab, isOver }: RunEntry): void {
    this.head = head ?? this.head;
    this.isOver = isOver ?? this.isOver;
    if (lab) this.labs.push(lab);
    if (fault) this.#faults.set(nameOf(fault.task, fault.test), fault);
    if (!run) return;
    const name = nameOf(run.task, run.test);
    this.#runs.set(name, (this.#runs.get(name) ?? new Map()).set(run.seed, run));
  }
}
