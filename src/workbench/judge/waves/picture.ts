import type { Diagnostic } from "../../../shared/check/result.ts";
import { AirlabError } from "../../../shared/error.ts";
import type { WavePicture } from "../../../shared/regress/outcome.ts";
import type { Unit } from "../source/unit.ts";
import { readWindow } from "./window.ts";

/** A report usually stands a line or two below the comparison that leads to it. */
const LINES_ABOVE = 3;
const MAX_BITS = 256;

/** The signals that a failed check names, and the top ones, around its time. Undefined if the waveform has none. */
export async function pictureOf(
  vcd: string,
  unit: Unit,
  { file, line = 0 }: Diagnostic,
  time?: string,
): Promise<WavePicture | undefined> {
  const lines = file ? unit.linesOf(file).slice(Math.max(0, line - 1 - LINES_ABOVE), line) : [];
  const likely = lines
    .reverse()
    .flatMap((text) => text.slice(0, 1000).match(/[A-Za-z_][\w$]*(\.[A-Za-z_]\w*)*/g) ?? []);
  try {
    const { timescale, names, rows, ...window } = await readWindow(vcd, { time, likely }, { before: 14, after: 4 });
    const short = rows.map((row) => ({ ...row, values: row.values.map((value) => value.slice(-MAX_BITS)) }));
    return { timescale, time: window.time, names, rows: short };
  } catch (error) {
    if (error instanceof AirlabError) return undefined;
    throw error;
  }
}
