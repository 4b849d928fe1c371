import { compilePattern } from "../../../shared/task/pattern.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { isRestricted } from "../rules/restricted.ts";
import { findAssertions } from "../source/assertions.ts";
import { usage } from "../source/in-use.ts";
import { descendants, type Procedure, proceduresOf, type Statement } from "../source/statements.ts";
import { isGuest, originOf, type Part, placeOf, type Unit } from "../source/unit.ts";
import { type BenchCheck, findChecks } from "./checks.ts";
import { constantFunctions } from "./constant-functions.ts";
import { type BenchFacts, findExits, type RunExit } from "./exits.ts";
import { Flow, upTo } from "./flow.ts";
import { Names } from "./names.ts";
import { Reports, type Speaker } from "./reports.ts";
import { silentScores, withheldPraise } from "./silent-scores.ts";
import { printIn } from "./speech.ts";
import { findThreads, type Thread } from "./threads.ts";

/** What the author of a testbench meant, as far as its text shows. A run's marks are indexes into these lists. */
export interface Survey {
  speakers: Speaker[];
  checks: BenchCheck[];
  exits: RunExit[];
  threads: Thread[];
  /** The task's `pass` is printed whatever the design does. */
  isPassInevitable: boolean;
  /** The $fatal calls of a run, which must not end a power-up run before it has begun. */
  fatals: Statement[];
}

/** Checks that UVM makes for a testbench that asks. */
const UVM_CHECKERS = /^(uvm_\w*comparator|UVM_CHECK|uvm_(reg|mem)_\w+_seq|set_check_on_read)$/;

export function surveyBench(unit: Unit, task: Task): Survey {
  const isUsed = usage(unit, task.top);
  const procedures = unit.parts.flatMap((part) => {
    const [from, to] = uvmSpan(part);
    return proceduresOf(part).filter(({ start }) => isUsed(part, start) && (start < from || start > to));
  });
  const names = new Names(unit, procedures);
  const flow = new Flow(names, procedures);
  const reports = new Reports(unit, task, names, flow, procedures);
  const sources: BenchFacts = { unit, names, flow, reports };

  const trusted = procedures.filter(({ origin }) => !isRestricted(origin));
  for (const speaker of silentScores(sources, trusted)) reports.add(speaker);

  const constant = constantFunctions(unit, procedures);
  const running = procedures.filter((procedure) => !constant.has(procedure));
  // What the agent may change in a design is no check of that design.
  const checking = running.filter(({ origin }) => !isRestricted(origin));
  const ending = running.filter(({ origin }) => origin.role === "testbench" && !isGuest(origin, task));
  const exits = findExits(sources, ending);
  const checks = [...findChecks(sources, checking, exits), ...standingChecks(unit, procedures, isUsed)];

  const checked = new Set(checks.map(({ statement }) => statement));
  const holdsCheck = flow.anywhere((statement) => checked.has(statement));
  const probes = new Set(checks.map(({ statement, isSummary }) => !isSummary && statement));
  const holdsProbe = flow.anywhere((statement) => probes.has(statement));
  for (const exit of exits) if (upTo(exit.statement, holdsProbe)) exit.thread = "sequence";
  const statements = running.flatMap((procedure) => procedure.statements);
  return {
    // A line for a pass is no check: printed text can only take a pass away.
    speakers: [...reports.speakers.values(), ...(task.pass === undefined ? withheldPraise(sources, ending) : [])].map(
      (each) => ({
        ...each,
        mayBeConstant: constant.has(each.statement.procedure),
      }),
    ),
    checks,
    exits,
    threads: findThreads(sources, checking, checks, holdsCheck),
    isPassInevitable: task.pass !== undefined && isInevitable(reports, ending, compilePattern(task.pass)),
    fatals: statements.filter(({ keyword }) => keyword.text === "$fatal"),
  };
}

function uvmSpan({ tokens }: Part): [number, number] {
  const from = tokens.findIndex(({ text }, at) => text === "uvm_pkg" && tokens[at - 1]?.text === "package");
  return from < 0 ? [0, -1] : [from, tokens.findIndex(({ text }, at) => at > from && text === "endpackage")];
}

/** Checks outside any process. */
function standingChecks(
  unit: Unit,
  procedures: Procedure[],
  isUsed: (part: Part, at: number) => boolean,
): BenchCheck[] {
  const procedural = new Set(procedures.flatMap(({ statements }) => statements.map(({ keyword }) => keyword)));
  const assertions = findAssertions(unit).filter(
    ({ part, first, token, origin, otherwise, last }) =>
      !procedural.has(token) &&
      isUsed(part, first) &&
      !isRestricted(origin) &&
      !part.tokens.slice(otherwise ?? last, last).some(({ text }) => text === "$warning"),
  );
  const askers = unit.parts.flatMap((part) =>
    part.tokens.flatMap((token) =>
      UVM_CHECKERS.test(token.text) && originOf(part, token).role === "testbench" ? [{ part, token }] : [],
    ),
  );
  return [...assertions, ...askers].map(({ part, token }) => ({ kind: "assertion", ...placeOf(unit, part, token) }));
}

function isInevitable(reports: Reports, procedures: Procedure[], pass: RegExp): boolean {
  return procedures
    .flatMap(({ statements }) => statements.slice(0, 1).flatMap(descendants))
    .some((statement) => {
      const fixed = printIn(statement) === undefined ? [] : (reports.wordingOf(statement)?.text.split("\n") ?? []);
      // Whatever a specifier gives, the pattern must match without it.
      return fixed.some((line) => pass.test(line.replace(/%[-\d.]*\w/g, "\0"))) && reports.isInevitable(statement);
    });
}
