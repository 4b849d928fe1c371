import { mkdir, mkdtemp } from "node:fs/promises";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import { badInput, messageOf } from "../../../shared/error.ts";
import { writeAtomically } from "../../../shared/system/files.ts";
import type { Field } from "./contest.ts";
import type { SolveOptions } from "./options.ts";
import { bestRound, type SolveOutcome } from "./outcome.ts";

/** The folder of one task's run. It is brought up to date after every step, so even a kill loses one round at most. */
export class RunRecord {
  readonly #inTurn = pLimit(1);
  readonly #started = new Date().toISOString();

  private constructor(
    readonly folder: string,
    private readonly about: { task: string; options: SolveOptions },
  ) {}

  static async open(parent: string, task: string, options: SolveOptions): Promise<RunRecord> {
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    try {
      await mkdir(parent, { recursive: true });
      // Its mode is 0700, which suits a copy of the design.
      const folder = await mkdtemp(join(parent, `${time}-${basename(task).slice(0, 40)}-`));
      return new RunRecord(folder, { task, options });
    } catch (error) {
      throw badInput(
        `The record cannot go in ${parent}: ${messageOf(error)}`,
        "Give --out a folder that you can write.",
      );
    }
  }

  get file(): string {
    return join(this.folder, "record.json");
  }

  get bestPatch(): string {
    return join(this.folder, "best.patch");
  }

  /** The patch of each attempt whose last changes have no verdict. */
  unjudged({ attempts }: Field): [file: string, patch: string][] {
    return attempts.flatMap(({ number, rounds }): [string, string][] => {
      const last = rounds.at(-1);
      return last?.patch && !last.result ? [[join(this.folder, `unjudged-${number}.patch`), last.patch]] : [];
    });
  }

  save(field: Field, outcome?: SolveOutcome): Promise<void> {
    return this.#inTurn(async () => {
      const best = bestRound(field);
      if (best) await writeAtomically(this.bestPatch, best.patch);
      if (outcome) for (const [file, patch] of this.unjudged(field)) await writeAtomically(file, patch);
      const attempts = field.attempts.map(({ rounds, ...attempt }) => ({
        ...attempt,
        rounds: rounds.map(({ edits: _, ...round }) => round),
      }));
      const record = { format: 1, started: this.#started, ...this.about, outcome, baseline: field.baseline, attempts };
      await writeAtomically(this.file, JSON.stringify(record, null, 2));
    });
  }
}
