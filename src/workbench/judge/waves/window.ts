import { badInput } from "../../../shared/error.ts";
import { type Header, readVcd, type Signal } from "./vcd.ts";

export interface WaveQuery {
  time?: number | string;
  signals?: string[];
  /** Names that may be signals. Those that are come first, after a clock, when `signals` names none. */
  likely?: string[];
}

export interface Window {
  timescale: string;
  /** The time that was asked for, or else the end. */
  time: number;
  /** The end of the waveform, if the window reaches it. */
  end?: number;
  names: string[];
  /** How many more signals matched. */
  omitted: number;
  /** The values at each time at which one of them changed. */
  rows: { time: number; values: string[] }[];
}

const MAX_SIGNALS = 12;
const CLOCK = /(^|[._])[ahp]?cl(oc)?k(_i)?$/i;
const EXPONENTS: Record<string, number> = { s: 0, ms: -3, us: -6, ns: -9, ps: -12, fs: -15 };

/** The last changes up to a time, and the first ones after it. */
export async function readWindow(file: string, query: WaveQuery, most = { before: 8, after: 3 }): Promise<Window> {
  const window: Window = { timescale: "", time: Infinity, names: [], omitted: 0, rows: [] };
  const values = new Map<string, string>();
  let now = 0;
  let hasChanged = false;
  let after = 0;
  const closeRow = (): void => {
    if (!hasChanged) return;
    hasChanged = false;
    window.rows.push({ time: now, values: [...values.values()] });
    if (now > window.time) after++;
    else if (window.rows.length > most.before) window.rows.shift();
  };

  await readVcd(file, {
    header(header) {
      const chosen = choose(header, query);
      const shown = chosen.slice(0, MAX_SIGNALS);
      for (const { id } of shown) values.set(id, "x");
      window.names = shown.map(({ path }) => shortName(path));
      window.omitted = chosen.length - shown.length;
      window.timescale = header.timescale;
      if (query.time !== undefined && query.time !== "") window.time = ticksOf(String(query.time), header.timescale);
    },
    time(time) {
      if (time !== now) closeRow();
      now = time;
      return after < most.after;
    },
    change(id, value) {
      if (!values.has(id) || values.get(id) === value) return;
      values.set(id, value);
      hasChanged = true;
    },
  });
  if (window.names.length === 0) throw badInput("The waveform has no signals.", "Check the top module.");
  if (after >= most.after) return window;
  closeRow();
  return { ...window, end: now, time: Math.min(window.time, now) };
}

/** Without the top module, or the scope that Verilator puts above it. */
export const shortName = (path: string): string => path.replace(/^(TOP\.|\$rootio\.)?[^.]+\./, "");

/** Simulators also dump their own temporaries, the judge's variables and UVM's. */
export const isUsers = ({ path }: Signal): boolean => !/\._ivl_\d+$|__V|\b(airlab|uvm)_pkg\./.test(path);

/** A name means the least deep signal whose path ends with it, or else all the signals of such a scope. */
function choose({ signals }: Header, { signals: names = [], likely }: WaveQuery): Signal[] {
  const declared = signals.filter(isUsers);
  const byDepth = declared.toSorted((a, b) => a.path.split(".").length - b.path.split(".").length);
  const chosen = names.flatMap((typed) => {
    const name = `.${typed.trim().replace(/\s*\[\d+:\d+\]$/, "")}`;
    const signal = byDepth.find(({ path }) => `.${path}`.endsWith(name));
    const found = signal ? [signal] : byDepth.filter(({ path }) => `.${path}`.includes(`${name}.`));
    if (found.length > 0) return found;
    const known = byDepth.slice(0, 40).map(({ path }) => shortName(path));
    throw badInput(`The waveform has no signal "${typed.slice(0, 100)}".`, `It has: ${known.join(", ")}.`);
  });
  const first = likely
    ? [
        byDepth.find(({ path }) => CLOCK.test(path)) ?? [],
        ...[...new Set(likely)].map((name) => byDepth.find(({ path }) => path.endsWith(`.${name}`)) ?? []),
      ].flat()
    : [];
  const nets = new Map<string, Signal>();
  for (const signal of names.length > 0 ? chosen : [...first, ...byDepth])
    if (!nets.has(signal.id)) nets.set(signal.id, signal);
  return [...nets.values()];
}

/** A bare number is in the waveform's own unit, as the times in diagnostics are. */
export function ticksOf(typed: string, timescale: string): number {
  const parse = (text: string) => /^(\d+(?:\.\d+)?) *([munpf]?s)?$/.exec(text.trim().toLowerCase()) ?? [];
  const [, amount, unit] = parse(typed);
  const [, step = "1", stepUnit = "s"] = parse(timescale);
  if (!amount) throw badInput(`"${typed.slice(0, 100)}" is not a time.`, "Write 125, or 125ns.");
  if (!unit) return Number(amount);
  return Math.round((Number(amount) * 10 ** ((EXPONENTS[unit] ?? 0) - (EXPONENTS[stepUnit] ?? 0))) / Number(step));
}
