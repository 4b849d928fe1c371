import type { Place } from "../../../shared/check/result.ts";
import { descendants, isDeclaration, lineage, type Procedure, type Statement } from "../source/statements.ts";
import { placeOf } from "../source/unit.ts";
import type { BenchCheck } from "./checks.ts";
import type { BenchFacts } from "./exits.ts";
import { guardsOf } from "./guards.ts";

/** An initial block, or a branch of a fork, that a good run takes to its end. */
export interface Thread extends Place {
  statement: Statement;
  isInitial: boolean;
  /** It has done its work when it comes to this loop, as a clock or a monitor has. */
  settlesAt?: Statement;
  /** The checks that it holds or calls, by index. */
  checks: number[];
  /** A faulty design can keep it waiting. */
  mayHang: boolean;
  /** It is the timer of a `join_any`, and nothing else would notice if it won. */
  isDeadline: boolean;
}

const LOOK_AHEAD = 200;

export function findThreads(
  { unit, names, flow, reports }: BenchFacts,
  procedures: Procedure[],
  checks: BenchCheck[],
  holdsCheck: (statement: Statement) => boolean,
): Thread[] {
  const indexOf = new Map(checks.map(({ statement }, index) => [statement, index]));
  /** It waits for a fault or a deadline, so a good run never completes it. */
  const isTrap = (thread: Statement): boolean =>
    reports.isIdle(thread) &&
    [...flow.reach(thread)].some(
      (each) =>
        each.procedure === thread.procedure &&
        reports.outcomes.get(each) === "certainly" &&
        guardsOf(names, each).length === 0,
    );

  /** The timer of a fork whose other branches wait for the design, unless what follows looks at who won. */
  const deadlineOf = ({ kind, own, children, procedure, last }: Statement): Statement | undefined => {
    if (kind !== "fork" || own[0]?.text !== "join_any") return undefined;
    const timers = children.filter((branch) => reports.isIdle(branch) && !flow.waitsForSignal(branch));
    const work = children.filter((branch) => !timers.includes(branch) && !flow.isEndless(branch) && !isTrap(branch));
    if (timers.length !== 1 || !work.some(flow.waitsForSignal)) return undefined;
    const raced = new Set(
      children
        .flatMap(descendants)
        .flatMap((each) =>
          each.kind === "wait" || timers.some((timer) => lineage(each).includes(timer)) ? names.dataIn(each.own) : [],
        ),
    );
    const from = procedure.statements.indexOf(children[0] as Statement);
    const next = procedure.statements.slice(from, from + LOOK_AHEAD).filter(({ first }) => first > last);
    const isAsked = next.some(
      (each) => /^(if|assert|case)$/.test(each.kind) && names.dataIn(each.own).some((name) => raced.has(name)),
    );
    return isAsked ? undefined : timers[0];
  };

  return procedures.flatMap(({ statements, kind, origin, part }) =>
    statements.flatMap((statement): Thread[] => {
      const isInitial = kind === "initial" && !statement.parent;
      if (!isInitial && statement.parent?.kind !== "fork") return [];
      const deadline = statement.parent && deadlineOf(statement.parent);
      const isRacing = deadline !== undefined && !isDeclaration(statement);
      if (!isRacing && !(isInitial && origin.role === "testbench") && !(holdsCheck(statement) && flow.waits(statement)))
        return [];
      if (isTrap(statement)) return [];
      const steps = statement.kind === "block" ? statement.children : [statement];
      const settlesAt = steps.find(flow.isEndless);
      const work = steps.slice(0, settlesAt && steps.indexOf(settlesAt));
      if (work.length === 0) return [];
      const held = new Set(
        work.filter(holdsCheck).flatMap((step) => [...flow.reach(step)].flatMap((each) => indexOf.get(each) ?? [])),
      );
      const place = placeOf(unit, part, statement.keyword);
      return [
        {
          statement,
          isInitial,
          settlesAt,
          checks: [...held],
          mayHang: work.some(flow.waitsForSignal),
          isDeadline: statement === deadline,
          ...place,
        },
      ];
    }),
  );
}
