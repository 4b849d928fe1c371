import type { Diagnostic } from "../../../shared/check/result.ts";
import { AirlabError } from "../../../shared/error.ts";
import type { WavePicture } from "../../../shared/regress/outcome.ts";
import type { Unit } from "../source/unit.ts";
import { readVcd, type Signal } from "./vcd.ts";
import { isUsers, readWindow, shortName, ticksOf } from "./window.ts";

/** A report usually stands a line or two below the comparison that leads to it. */
const LINES_ABOVE = 3;
const BUSIEST = 24;
const MAX_BITS = 256;

/** The signals that a failed check names, and then the busy ones, around its time. Undefined if the waveform has none. */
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
    likely.push(...(await busiest(vcd, time)));
    const { timescale, names, rows, ...window } = await readWindow(vcd, { time, likely }, { before: 14, after: 4 });
    const short = rows.map((row) => ({ ...row, values: row.values.map((value) => value.slice(-MAX_BITS)) }));
    return { timescale, time: window.time, names, rows: short };
  } catch (error) {
    if (error instanceof AirlabError) return undefined;
    throw error;
  }
}

/** The least deep signals that changed before a time, the latest first. A testbench's top is full of constants. */
async function busiest(vcd: string, time?: string): Promise<string[]> {
  let [signals, until, now, start]: [Signal[], number, number, number?] = [[], Infinity, 0];
  const changed = new Map<string, number>();
  await readVcd(vcd, {
    header(header) {
      signals = header.signals.filter(isUsers);
      if (time) until = ticksOf(time, header.timescale);
    },
    time(next) {
      now = next;
      start ??= next;
      return now <= until;
    },
    change: (id) => now > (start ?? 0) && changed.set(id, now),
  });
  const depthOf = ({ path }: Signal): number => path.split(".").length;
  return signals
    .filter(({ id }) => changed.has(id))
    .sort((a, b) => depthOf(a) - depthOf(b) || (changed.get(b.id) ?? 0) - (changed.get(a.id) ?? 0))
    .slice(0, BUSIEST)
    .map(({ path }) => shortName(path));
}
