import { appendFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { badInput, messageOf } from "../../../shared/error.ts";
import { SIMULATORS } from "../../../shared/task/schema.ts";
import { type LabRecord, labRecordSchema } from "../../lab/lab-record.ts";
import { appendLine, LineFollower } from "../../text/appended-lines.ts";

const sampleSchema = z.object({
  model: z.string(),
  task: z.string(),
  seed: z.number(),
  mode: z.string().optional(),
  /** Its first round passed. */
  passedFirst: z.boolean(),
  solved: z.boolean(),
  verdict: z.string().nullable(),
  stopped: z.string(),
  rounds: z.number(),
  tokens: z.object({ input: z.number(), output: z.number() }),
  seconds: z.number(),
  record: z.string().optional(),
});
const screeningSchema = z.object({
  task: z.string(),
  /** Why it is left out. */
  reason: z.string().optional(),
  /** The one on which its reference passed. */
  simulator: z.enum(SIMULATORS).optional(),
});
/** A line with only a key takes back what was known under it. */
export const lineSchema = z.object({
  format: z.literal(1),
  key: z.string(),
  sample: sampleSchema.optional(),
  screening: screeningSchema.optional(),
  /** How often it has been tried with no result. */
  errors: z.number().optional(),
  lab: labRecordSchema.optional(),
});

export type EvalSample = z.output<typeof sampleSchema>;
export type Screening = z.output<typeof screeningSchema>;
export type EvalLine = z.output<typeof lineSchema>;
type Known = Omit<EvalLine, "format" | "key">;

/** What an evaluation has found so far, by a key that covers all that it depends on. It is only ever added to. */
export class EvalJournal {
  readonly #lines = new Map<string, EvalLine>();

  private constructor(
    private readonly file: string,
    private readonly echo?: (line: EvalLine) => void,
  ) {}

  /** A line that cannot be read, such as one that a kill cut short, is work that is done again. */
  static async open(folder: string, echo?: (line: EvalLine) => void): Promise<EvalJournal> {
    const journal = new EvalJournal(join(folder, "journal.jsonl"), echo);
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      // Its last line may have no end.
      await appendFile(journal.file, "\n");
    } catch (error) {
      throw badInput(`The results cannot go in ${folder}: ${messageOf(error)}`, "Give --out a folder you can write.");
    }
    for (const line of new LineFollower(journal.file, lineSchema).read()) journal.#lines.set(line.key, line);
    return journal;
  }

  get(key: string): Known {
    return this.#lines.get(key) ?? {};
  }

  get labs(): LabRecord[] {
    return [...this.#lines.values()].flatMap(({ lab }) => lab ?? []);
  }

  addLab(lab: LabRecord): void {
    const line = { format: 1, key: `lab ${lab.id}`, lab } as const;
    appendLine(this.file, line);
    this.#lines.set(line.key, line);
  }

  add(key: string, found: Known): Promise<void> {
    return this.#append([{ format: 1, key, ...found }]);
  }

  forget(keys: string[]): Promise<void> {
    return this.#append(keys.filter((key) => this.#lines.has(key)).map((key) => ({ format: 1, key })));
  }

  /** The line end comes first, so that a torn line cannot swallow the next one. */
  async #append(lines: EvalLine[]): Promise<void> {
    await appendFile(this.file, lines.map((line) => `\n${JSON.stringify(line)}`).join(""), { flush: true });
    for (const line of lines) {
      this.#lines.set(line.key, line);
      this.echo?.(line);
    }
  }
}
