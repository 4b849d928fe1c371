import type { Place } from "../../../shared/check/result.ts";
import { isDeclaration, lineage, type Procedure, type Statement } from "../source/statements.ts";
import { placeOf, type Unit } from "../source/unit.ts";
import { endsRun, type Flow, latestBefore, threadOf, upTo } from "./flow.ts";
import { guardsOf, isFailing, type Sense, senseOf } from "./guards.ts";
import { assignmentOf, type Names, soundsBad, soundsLikeTime } from "./names.ts";
import type { Reports } from "./reports.ts";

/** A $finish, $stop or $exit, or a call of a task that always comes to one. */
export interface RunExit extends Place {
  statement: Statement;
  /** `plain` if no condition leads to it. */
  sense: Exclude<Sense, "unmatched" | "alarm" | "constant"> | "plain";
  /** What leads up to it. timer: only time passes. stimulus: signals are driven, for a fixed time. sequence: it waits for the design, or checks it. */
  thread: "timer" | "stimulus" | "sequence";
  /** Its task always ends the run, so what that means depends on the caller. */
  isRelay: boolean;
  /** It is in a process, or in a task that something calls. */
  isCalled: boolean;
  /** A parameter or a plusarg may switch it off. */
  isOptional: boolean;
  /** A $stop with more to come after it. */
  isPause: boolean;
  /** It follows a fork in which a timer may have won. */
  followsRace: boolean;
}

export interface BenchFacts {
  unit: Unit;
  names: Names;
  flow: Flow;
  reports: Reports;
}

export function findExits(sources: BenchFacts, procedures: Procedure[]): RunExit[] {
  const { unit, names, flow } = sources;
  const drives = flow.anywhere((statement) => {
    const name = assignmentOf(statement)?.name;
    return name !== undefined && !soundsBad(name) && !soundsLikeTime(name);
  });
  const isTimer = (branch: Statement): boolean => flow.waits(branch) && !flow.waitsForSignal(branch) && !drives(branch);
  const isRace = ({ own, children }: Statement): boolean => own[0]?.text === "join_any" && children.some(isTimer);

  return procedures.flatMap(({ statements, kind, part }) =>
    statements
      .filter((statement) => statement.kind === "simple" && !isDeclaration(statement) && flow.closes(statement))
      .map((statement): RunExit => {
        const lastWait = upTo(statement, flow.waits);
        const isStimulus = lastWait && upTo(lastWait, drives);
        return {
          statement,
          ...placeOf(unit, part, statement.keyword),
          sense: exitSense(sources, statement),
          thread: upTo(statement, flow.waitsForSignal) ? "sequence" : isStimulus ? "stimulus" : "timer",
          isRelay: kind === "routine" && statements.slice(0, 1).some(flow.closes),
          isCalled: kind !== "routine" || flow.callers(statement.procedure).length > 0,
          isOptional: guardsOf(names, statement).some(({ sense }) => sense === "constant"),
          isPause: statement.keyword.text === "$stop" && hasMoreToDo(statement),
          followsRace: latestBefore(statement, isRace) !== undefined,
        };
      }),
  );
}

/** The simple statements that run just before one, with no wait or condition between. */
export function lastWords(statement: Statement): Statement[] {
  const { parent, position } = statement;
  if (parent?.kind === "wait" && parent.keyword.text === "#") return lastWords(parent);
  if (parent?.kind !== "block") return [];
  const words: Statement[] = [];
  for (const each of parent.children.slice(Math.max(0, position - 10), position).reverse()) {
    const inner = each.kind === "wait" ? each.children[0] : each;
    if (inner?.kind !== "simple") break;
    words.push(inner);
    if (each.kind === "wait" && inner.own.length > 0) break;
  }
  return words;
}

function exitSense({ names, flow, reports }: BenchFacts, statement: Statement): RunExit["sense"] {
  const words = lastWords(statement);
  const fails = (each: Statement): boolean => reports.outcomes.get(each) === "certainly";
  if (
    words.some((each) => fails(each) || flow.callees(each).some(({ statements: [body] }) => body?.children.some(fails)))
  )
    return "failed";

  const live = guardsOf(names, statement).filter(({ sense }) => sense !== "constant");
  // A thread that only waits for a signal, and then ends the run, is a condition too.
  const trigger = reports.isIdle(threadOf(statement)) ? latestBefore(statement, flow.isSignalWait) : undefined;
  const [innermost] = live;
  const sense = innermost?.sense ?? (trigger && senseOf(names, trigger, /^(while|do)$/.test(trigger.keyword.text)));
  if (!sense || sense === "constant") return "plain";
  if (innermost && words.some((each) => reports.praises(each))) return "good";
  // A count that it prints has the last word.
  if (words.some((each) => reports.outcomes.has(each)) && sense !== "timer" && sense !== "setup") return "good";
  if (!innermost) {
    // To wait until two values differ is no check, unless one is named like an error.
    const isAlarm = isFailing(sense) && names.dataIn(trigger?.own ?? []).some(soundsBad);
    return isAlarm ? "failed" : sense === "good" ? sense : "unclear";
  }

  const path = lineage(statement);
  const branch = path[path.indexOf(innermost.statement) - 1];
  // A branch that goes on to run a whole test is a choice of tests.
  const isTest = branch?.children.some((each) => each.kind !== "wait" && each !== statement && flow.waits(each));
  if (isFailing(sense)) return isTest ? "unclear" : "failed";
  if (sense === "unclear" && live[1]?.sense === "failed") return "failed";
  return sense as RunExit["sense"];
}

function hasMoreToDo(statement: Statement): boolean {
  const path = lineage(statement);
  const outer = path.findIndex(({ kind }) => !/^(simple|block|wait)$/.test(kind));
  const isEmpty = (each: Statement): boolean =>
    each.kind === "wait"
      ? each.children.every(isEmpty)
      : each.kind === "simple" && (each.own.length === 0 || endsRun(each));
  return path
    .slice(0, outer < 0 ? undefined : outer)
    .some(
      ({ parent, position }) =>
        parent?.kind === "block" && parent.children.findLastIndex((each) => !isEmpty(each)) > position,
    );
}
