import { COVERAGE_KINDS, type CoverageKind, type Task } from "../task/schema.ts";
import { type CoverageSummary, type Diagnostic, finding } from "./result.ts";

/** One thing that a run can reach: a block or an arm, one edge of a bit, a bin or a `cover`. */
export interface CoverPoint {
  kind: CoverageKind;
  file: string;
  line: number;
  name: string;
  /** The lines of a block's statements. */
  lines: number[];
  count: number;
}

/** One line of Verilator's coverage file, by the names that it has there. */
export interface CoverRecord {
  fields: Record<string, string>;
  count: number;
}

export const COVERAGE_HEADER = "# SystemC::Coverage-3\n";
const KINDS = new Map<string, CoverageKind>([
  ["line", "line"],
  ["branch", "line"],
  ["toggle", "toggle"],
  ["user", "functional"],
  ["covergroup", "functional"],
]);
const BLOCKS: Record<string, string> = {
  if: "this `if` was never true",
  elsif: "this `if` was never true",
  else: "this `if` was never false",
  case: "this case was never taken",
  cond_then: "this `?` was never true",
  cond_else: "this `?` was never false",
};
const SHOWN = 8;

export function parseRecord(line: string): CoverRecord | undefined {
  const cut = line.lastIndexOf("' ");
  const count = Number(line.slice(cut + 2));
  if (!line.startsWith("C '\u0001") || cut < 0 || !(count >= 0)) return undefined;
  const pairs = line.slice(4, cut).split("\u0001");
  return { fields: Object.fromEntries(pairs.map((pair) => pair.split("\u0002"))), count };
}

/** The start of a record's line. Its count follows. */
export const formatFields = (fields: CoverRecord["fields"]): string =>
  `C '${Object.entries(fields)
    .map(([key, value]) => `\u0001${key}\u0002${value}`)
    .join("")}' `;

/** Undefined for what is no goal, such as an ignored or illegal bin. */
export const kindOf = ({ t = "", bin_type }: CoverRecord["fields"]): CoverageKind | undefined =>
  bin_type ? undefined : KINDS.get(t);

/** The lines in a list such as 3,5-7. */
export function linesIn(list = ""): number[] {
  return [...list.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, from, to = from]) =>
    Array.from({ length: Math.min(Number(to) - Number(from) + 1, 100_000) }, (_, at) => Number(from) + at),
  );
}

/** The points of a coverage file, by place. */
export function parseCoverage(text: string): CoverPoint[] {
  return text
    .split("\n")
    .flatMap((line): CoverPoint[] => {
      const { fields = {}, count = 0 } = parseRecord(line) ?? {};
      const { f: file = "", l, o, h = "", S } = fields;
      const kind = kindOf(fields);
      return kind ? [{ kind, file, line: Number(l) || 0, name: o ?? h, lines: linesIn(S), count }] : [];
    })
    .sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
}

export function summarizeCoverage(points: CoverPoint[]): CoverageSummary {
  const shareOf = (wanted: CoverageKind): CoverageSummary[CoverageKind] => {
    const own = points.filter(({ kind }) => kind === wanted);
    return { covered: own.filter(({ count }) => count > 0).length, total: own.length };
  };
  return { line: shareOf("line"), toggle: shareOf("toggle"), functional: shareOf("functional") };
}

/** Rounded down, so that only all is 100%. */
export const percentOf = ({ covered, total }: CoverageSummary[CoverageKind]): string =>
  `${Math.floor((1000 * covered) / total) / 10}%`;

export function formatCoverage(summary: CoverageSummary): string {
  return COVERAGE_KINDS.map((kind) => {
    const { covered, total } = summary[kind];
    return total > 0 ? `${kind} ${percentOf(summary[kind])} (${covered} of ${total})` : `${kind} has no points`;
  }).join(", ");
}

/** What did not happen, if the point's count is 0. */
export function describeGap({ kind, name }: CoverPoint): string {
  if (kind === "functional") return `${name === "cover" ? "this `cover`" : name} was never hit`;
  if (kind === "toggle") return name.replace(/:([01])->([01])$/, " never went from $1 to $2");
  return Object.hasOwn(BLOCKS, name) ? `${BLOCKS[name]}` : "this block never ran";
}

/** A note for each line that has gaps, with lines first, then bins, then toggles. */
export function gapNotes(points: CoverPoint[], most: number): Diagnostic[] {
  const places = new Map<string, CoverPoint[]>();
  for (const kind of ["line", "functional", "toggle"]) {
    for (const point of points) {
      if (point.kind !== kind || point.count > 0) continue;
      const key = `${kind} ${point.file}:${point.line}`;
      if (places.has(key)) places.get(key)?.push(point);
      else if (places.size < most) places.set(key, [point]);
    }
  }
  return [...places.values()].map((gaps) => {
    const said = [...new Set(gaps.map(describeGap))];
    const message = `Not covered: ${said.slice(0, 3).join("; ")}${said.length > 3 ? `; and ${said.length - 3} more` : ""}.`;
    return finding("uncovered", message, { severity: "note", file: gaps[0]?.file, line: gaps[0]?.line });
  });
}

/** Why the points fall short of what the task asks for. */
export function coverageFaults(points: CoverPoint[], required: NonNullable<Task["coverage"]>): Diagnostic[] {
  const summary = summarizeCoverage(points);
  const short = COVERAGE_KINDS.filter((kind) => {
    const { covered, total } = summary[kind];
    return required[kind] && !(covered / total >= required[kind]);
  });
  const faults = short.map((kind) => {
    const asked = `the task asks for ${Number(((required[kind] ?? 0) * 100).toFixed(2))}%`;
    const { covered, total } = summary[kind];
    if (total > 0)
      return finding(
        "low-coverage",
        `The tests cover ${covered} of ${total} ${kind} points (${percentOf(summary[kind])}); ${asked}.`,
      );
    const hint =
      kind === "functional"
        ? "Add a covergroup or a `cover property`, in the design or in a file that is not under `edit`."
        : "List the design's files under `design`. A continuous assignment has no line point.";
    return finding("no-coverage", `There is no ${kind} point to cover, and ${asked}.`, { hint });
  });
  const lacking = points.filter(({ kind }) => short.includes(kind));
  return [...faults, ...gapNotes(lacking, SHOWN)];
}

/** Why a required share cannot be judged. `said` is what the builds said, and `isMeasured` that each run has counts. */
export function unmeasuredFaults(
  required: NonNullable<Task["coverage"]>,
  said: Diagnostic[],
  isMeasured: boolean,
): Diagnostic[] {
  if (!isMeasured) {
    const hint = "Only Verilator measures it. Let it run the task, or take out `coverage`.";
    return [finding("not-measured", "The task asks for coverage, but a run gave none.", { hint })];
  }
  const hint = "Write it another way, or ask for no functional share.";
  return said
    .filter(({ code }) => code === "not-measured" && required.functional)
    .map((found) => ({ ...found, severity: "error", hint }));
}
