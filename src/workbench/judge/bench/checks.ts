import type { CheckSummary } from "../../../shared/check/result.ts";
import type { Token } from "../source/lexer.ts";
import { descendants, isDeclaration, type Procedure, type Statement } from "../source/statements.ts";
import { placeOf } from "../source/unit.ts";
import { type BenchFacts, lastWords, type RunExit } from "./exits.ts";
import { askedName, failureFlags } from "./failure-flags.ts";
import { latestBefore, threadOf } from "./flow.ts";
import { type Condition, guardsOf, isFailing, senseOf } from "./guards.ts";
import { assignmentOf, soundsBad, soundsDone } from "./names.ts";

/** A place where a value decides between going on and failing. */
export interface BenchCheck extends Omit<CheckSummary, "ran"> {
  /** Absent where no statement can report that it ran: the check is a concurrent assertion, or a wait for a fault. */
  statement?: Statement;
  /** It looks only at the testbench's own counters. */
  isSummary?: boolean;
  /** It only reads out the score. That is no check, but a run that stops short of it has not told its result. */
  isReadout?: boolean;
  /** It asks whether a flag was raised, so an x means no. */
  mayBeUnset?: boolean;
  /** As in `if (q != 'z)`, it gives x whatever the design does. */
  isDead?: boolean;
}

/** Follows each way of failing back to the comparisons that it depends on. */
export function findChecks(sources: BenchFacts, procedures: Procedure[], exits: RunExit[]): BenchCheck[] {
  const { unit, names, flow, reports } = sources;
  const own = new Set(procedures);
  const found = new Set<Statement>();
  const followed = new Set<Statement | string>();
  const isNew = (item: Statement | string): boolean => followed.size < followed.add(item).size;

  const readouts = new Set<Statement>();
  const summaries = new Set<Statement>();
  const counters = new Set(
    [...names.writes].flatMap(([name, writes]) => (writes.some(({ adds }) => adds) ? [name] : [])),
  );
  /** Whatever its name, only a failed check raises it. */
  const countsFailures = (name: string): boolean =>
    (names.writes.get(name) ?? []).every(({ adds, statement, value }) =>
      adds ? guardsOf(names, statement).some(({ sense }) => isFailing(sense)) : names.dataIn(value).length === 0,
    );
  const tallies = new Set([...counters].filter(countsFailures));
  const flags = failureFlags(names, procedures);
  const asksFlag = (tokens: Token[]): boolean => flags.has(askedName(names, tokens) ?? "");

  /** A test of the score checks nothing itself: the checks are what changes the score. */
  function decidedBy(statement: Statement, tokens: Token[]): void {
    const data = names.dataIn(tokens);
    const scores = asksFlag(tokens) ? data : data.filter((name) => names.isScore(name) || tallies.has(name));
    if (data.every((name) => scores.includes(name) || counters.has(name))) summaries.add(statement);
    const isMere = (name: string): boolean => scores.includes(name) || (scores.length > 0 && names.counters.has(name));
    if (!data.every(isMere)) found.add(statement);
    else if (scores.length > 0 && !assignmentOf(statement) && guardsOf(names, statement).length === 0)
      readouts.add(statement);
    for (const name of scores.filter(isNew)) {
      const writes = names.isScore(name) || !flags.has(name) ? names.writes.get(name) : [];
      for (const { statement: write, value } of new Set([...(writes ?? []), ...(flags.get(name) ?? [])])) {
        if (soundsBad(name) && value.length === 1 && /^(\d*'\w?)?0+$/.test(value[0]?.text ?? "")) continue;
        decidedBy(write, value);
        leadsTo(write);
      }
    }
  }

  function leadsTo(statement: Statement): void {
    if (!isNew(statement)) return;
    const guard = decidingGuard(guardsOf(names, statement));
    if (guard) {
      if (!/^(timer|setup|input)$/.test(guard.sense)) decidedBy(guard.statement, guard.statement.own);
    } else if (statement.procedure.kind === "routine") flow.callers(statement.procedure).forEach(leadsTo);
    else if (reports.isIdle(threadOf(statement))) {
      const trigger = latestBefore(statement, flow.isSignalWait);
      if (trigger) decidedBy(trigger, trigger.own);
    }
  }

  for (const [statement, outcome] of reports.outcomes) {
    if (!own.has(statement.procedure)) continue;
    if (outcome === "certainly") leadsTo(statement);
    else decidedBy(statement, reports.wordingOf(statement)?.deciders ?? []);
  }
  for (const statement of procedures.flatMap(({ statements }) => statements)) {
    if (statement.kind !== "assert" || isDemoted(sources, statement)) continue;
    const sense = senseOf(names, statement, true);
    if (sense === "failed") decidedBy(statement, statement.own);
    else if (sense === "constant" && /^(\d*'\w?)?0$/.test(statement.own.map(({ text }) => text).join("")))
      leadsTo(statement);
  }
  const plain = exits.filter(({ sense }) => sense === "plain");
  for (const exit of exits) if (isTelling(sources, exit, plain)) leadsTo(exit.statement);

  return [...found, ...[...readouts].filter((each) => !found.has(each))]
    .filter(({ procedure }) => own.has(procedure))
    .map((statement): BenchCheck => {
      const { kind, procedure, keyword, brackets } = statement;
      const isConcurrent = /^(property|expect)$/.test(procedure.part.tokens[(brackets?.[0] ?? 0) - 1]?.text ?? "");
      return {
        kind: kind === "assert" ? "assertion" : "comparison",
        ...placeOf(unit, procedure.part, keyword),
        isSummary: summaries.has(statement) || !found.has(statement),
        isReadout: !found.has(statement),
        mayBeUnset: asksFlag(statement.own),
        isDead: isDead(statement),
        ...(!isConcurrent && kind !== "wait" && kind !== "loop" && !isDeclaration(statement) && { statement }),
      };
    });
}

/** In `if (valid) if (q !== want) if (shown < 10) FAIL`, it is the second: a good run gets that far. */
function decidingGuard(guards: Condition[]): Condition | undefined {
  const live = guards.filter(({ sense }) => sense !== "constant");
  const chosen = live.findLast(({ sense }) => sense === "failed") ?? live[0];
  if (!chosen) return undefined;
  // A good run leaves a chain of `else if` at its first equality.
  const head = live[live.indexOf(chosen) + 1];
  const isChained =
    chosen.statement.isElse && head !== undefined && isFailing(head.sense) && head.statement.children[0];
  return isChained && !descendants(isChained).some(({ kind }) => kind === "if") ? head : chosen;
}

function isDead({ kind, own }: Statement): boolean {
  const isUnknown = (at: number): boolean => /^\d*'\w?[xz_]+$/i.test(own[at]?.text ?? "");
  return (
    kind === "if" &&
    own.some(({ text }, at) => text === "!=" && isUnknown(at + 1)) &&
    !own.some(({ text }) => /^(\|\|?|!)$/.test(text))
  );
}

function isDemoted({ reports }: BenchFacts, { children }: Statement): boolean {
  const action = children.filter(({ isElse }) => isElse).flatMap(descendants);
  return action.some((each) => each.keyword.text === "$warning" && !reports.outcomes.has(each));
}

/** Whether the run takes this exit tells a good design from a bad one. */
function isTelling({ names, reports }: BenchFacts, exit: RunExit, plain: RunExit[]): boolean {
  const { sense, statement } = exit;
  if (sense === "failed") return true;
  const data = names.dataIn(decidingGuard(guardsOf(names, statement))?.statement.own ?? []);
  if (data.every((name) => soundsDone(name) || (names.counters.has(name) && !names.isScore(name)))) return false;
  if (sense === "good") return lastWords(statement).some((each) => reports.praises(each));
  const isStop = statement.keyword.text === "$stop";
  return sense === "unclear" && plain.some(({ thread }) => isStop || thread !== "timer");
}
