import { COVERAGE_HEADER, formatFields, kindOf, linesIn, parseRecord } from "../../../shared/check/coverage.ts";
import { asRanges } from "../../../shared/text/ranges.ts";
import { TWIN } from "../instrument/marks.ts";
import type { JudgeJob } from "../job.ts";
import { coverageWaivers } from "../simulators/verilator/waiver-files.ts";
import { originAt, type Unit } from "../source/unit.ts";

/** Each run of a build has the same records, but for their counts. */
const translators = new WeakMap<Unit, (record: string) => string>();

/** The lines of a .vlt file that leave Verilator's line and toggle counters to the design. */
export function designOnly({ parts }: Unit): string[] {
  const others = parts.filter(({ origins }) => !origins.some(({ role }) => role === "design"));
  return ["airlab_pkg.sv", ...others.map(({ name }) => name)].map((name) => `coverage_off -file "${name}"`);
}

/** A run's coverage file, with the user's files and lines, and only the points that count. */
export function inUserPlaces(job: JudgeJob, unit: Unit, text: string): string {
  const translate = translators.get(unit) ?? translatorOf(job, unit);
  translators.set(unit, translate);
  const records = text.split("\n").map((line) => {
    const cut = line.lastIndexOf(" ") + 1;
    const head = translate(line.slice(0, cut));
    return head && `${head}${line.slice(cut)}\n`;
  });
  return COVERAGE_HEADER + records.join("");
}

function translatorOf({ snapshot }: JudgeJob, unit: Unit): (head: string) => string {
  const isWaived = coverageWaivers(snapshot);
  const translate = (head: string): string => {
    const { f = "", l, S, h, page = "", ...rest } = parseRecord(`${head}0`)?.fields ?? {};
    const [kind, origin] = [kindOf(rest), originAt(unit, f, Number(l))];
    if (!kind || !origin || rest.o?.startsWith(TWIN) || isWaived(origin)) return "";
    // Whoever may edit a goal could as well delete it.
    const isGoal = origin.role !== "library" && !(origin.editable && snapshot.task.coverage?.functional);
    if (origin.role !== "design" && !(kind === "functional" && isGoal)) return "";
    const own = linesIn(S).flatMap((line) => originAt(unit, f, line) ?? []);
    const lines = [...new Set(own.filter(({ file }) => file === origin.file).map(({ line }) => line))];
    // With no instance and no parameters in its name, a point is the same in every test, sweep and task.
    return formatFields({
      ...{ f: origin.file, l: `${origin.line}`, ...rest, page: page.replace(/__.*/, "") },
      ...(lines.length > 0 && { S: asRanges(lines).join() }),
      ...(rest.t === "covergroup" && h && { h }),
    });
  };
  const known = new Map<string, string>();
  return (head) => known.get(head) ?? known.set(head, translate(head)).get(head) ?? "";
}
