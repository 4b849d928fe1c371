import { rmSync } from "node:fs";
import type { Diagnostic } from "../../shared/check/result.ts";
import { failureTime, type SeedOutcome, signatureOf, type WavePicture } from "../../shared/regress/outcome.ts";
import type { Examination } from "../judge/examine.ts";
import { keepFile } from "../judge/run/keep.ts";
import { pictureOf } from "../judge/waves/picture.ts";
import { recordWaves } from "../judge/waves/record.ts";

/** A broken design fails every seed, and each waveform takes a second run and room on the disk. */
const MAX_WAVES = 25;
const MAX_GROUPS = 100;

/** Records waveforms for one build: of its first failures, and of each that is the shortest of its kind so far. */
export class FailureWaves {
  readonly #shortest = new Map<string, [time: number, seed: number]>();
  #count = 0;

  async record(
    examination: Examination,
    seed: number,
    failure: NonNullable<SeedOutcome["failure"]>,
  ): Promise<{ waves?: string; picture?: WavePicture; diagnostics: Diagnostic[] }> {
    const { job, program, verdict } = examination;
    const format = job.snapshot.task.waves ?? "vcd";
    const isShortest = this.#takesLead(signatureOf(failure.error), failureTime({ failure }), seed);
    // A run that hangs would take its whole timeout again.
    const isEarly = verdict !== "timeout" && this.#count++ < MAX_WAVES;
    if (format === "none" || !job.keep || !(isShortest || isEarly)) return { diagnostics: [] };

    const { file, diagnostics } = await recordWaves(examination, format);
    if (!file) return { diagnostics };
    const waves = `waves.${format}`;
    keepFile(job.keep, `${seed}/${waves}`, file);
    // Nothing in the lab reads FST.
    const vcd = isShortest && (format === "vcd" ? file : (await recordWaves(examination, "vcd")).file);
    const picture = vcd ? await pictureOf(vcd, program.unit, failure.error, failure.time) : undefined;
    for (const made of [file, vcd]) if (made) rmSync(made, { force: true });
    return { waves, picture, diagnostics };
  }

  #takesLead(signature: string, time: number, seed: number): boolean {
    const [bestTime, bestSeed] = this.#shortest.get(signature) ?? [Infinity, Infinity];
    const hasRoom = this.#shortest.has(signature) || this.#shortest.size < MAX_GROUPS;
    if (!hasRoom || (time - bestTime || seed - bestSeed) >= 0) return false;
    this.#shortest.set(signature, [time, seed]);
    return true;
  }
}
