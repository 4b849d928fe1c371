import { rmSync } from "node:fs";
import pLimit from "p-limit";
import { failureTime, type SeedOutcome, signatureOf } from "../../shared/regress/outcome.ts";
import type { Examination } from "../judge/examine.ts";
import { keepFile } from "../judge/run/keep.ts";
import { pictureOf } from "../judge/waves/picture.ts";
import { recordWaves } from "../judge/waves/record.ts";

/** A broken design fails every seed, and each waveform takes a second run and room on the disk. */
const MAX_WAVES = 25;
const MAX_GROUPS = 100;

/**
 * Records waveforms for one build: of its first failures, and of each that is the shortest of its kind so far. It does one
 * at a time, so that the other cores go on while the traced build compiles.
 */
export class FailureWaves {
  readonly #shortest = new Map<string, [time: number, seed: number]>();
  readonly #inTurn = pLimit(1);
  #count = 0;

  /** `onCore` waits for a free core. */
  constructor(private readonly onCore: <T>(work: () => Promise<T>) => Promise<T>) {}

  /** The outcome with its waveform, or undefined if it gets none. */
  add(examination: Examination, seed: number, outcome: SeedOutcome): Promise<SeedOutcome> | undefined {
    const { job, program, verdict } = examination;
    const { failure } = outcome;
    const [format, keep] = [job.snapshot.task.waves ?? "vcd", job.keep];
    if (format === "none" || !keep || !failure) return undefined;
    const isShortest = this.#takesLead(signatureOf(failure.error), failureTime(outcome), seed);
    // A run that hangs would take its whole timeout again.
    const isEarly = verdict !== "timeout" && this.#count++ < MAX_WAVES;
    if (!isShortest && !isEarly) return undefined;

    const record = async (): Promise<SeedOutcome> => {
      const { file, diagnostics } = await recordWaves(examination, format);
      const notes = [...(outcome.notes ?? []), ...diagnostics];
      if (!file) return { ...outcome, notes };
      const waves = `waves.${format}`;
      keepFile(keep, `${seed}/${waves}`, file);
      // Nothing in the lab reads FST.
      const vcd = isShortest && (format === "vcd" ? file : (await recordWaves(examination, "vcd")).file);
      const picture = vcd ? await pictureOf(vcd, program.unit, failure.error, failure.time) : undefined;
      for (const made of [file, vcd]) if (made) rmSync(made, { force: true });
      return { ...outcome, waves, notes, failure: { ...failure, picture } };
    };
    return this.#inTurn(() => this.onCore(record));
  }

  #takesLead(signature: string, time: number, seed: number): boolean {
    const [bestTime, bestSeed] = this.#shortest.get(signature) ?? [Infinity, Infinity];
    const hasRoom = this.#shortest.has(signature) || this.#shortest.size < MAX_GROUPS;
    if (!hasRoom || (time - bestTime || seed - bestSeed) >= 0) return false;
    this.#shortest.set(signature, [time, seed]);
    return true;
  }
}
