import { isRestricted } from "../rules/restricted.ts";
import { addTo } from "../source/lists.ts";
import { descendants, lineage, type Procedure, type Statement } from "../source/statements.ts";
import { type Names, soundsLikeClock, soundsLikeTime } from "./names.ts";

type Test = (statement: Statement) => boolean;

/** Icarus's $finish with an exit code. */
export const RETURNS_CODE = "$finish_and_return";
export const ENDS_THE_RUN = /^\$(finish(_and_return)?|stop|exit)$/;
export const endsRun: Test = ({ kind, keyword }) => kind === "simple" && ENDS_THE_RUN.test(keyword.text);

const mayLeave: Test = (statement) =>
  descendants(statement).some(({ keyword, own }) => /^(return|disable)$/.test(keyword.text) && own[1]?.text !== "fork");

/** The process or fork branch that a statement runs in, as far as its own procedure shows. */
export const threadOf = (statement: Statement): Statement =>
  lineage(statement).find(({ parent }) => !parent || parent.kind === "fork") ?? statement;

const latestIn = new WeakMap<Test, WeakMap<Statement, (Statement | undefined)[]>>();

/**
 * Of what a thread runs before it comes to a statement, the latest that passes `test`. Of a statement round it, only the
 * head counts. Each block is searched once for each test, because a generated testbench may have one of great length.
 */
export function latestBefore(statement: Statement, test: Test): Statement | undefined {
  const known = latestIn.set(test, latestIn.get(test) ?? new WeakMap()).get(test);
  for (let child = statement; child.parent && child.parent.kind !== "fork"; child = child.parent) {
    const { parent, position } = child;
    if (!known?.has(parent)) {
      const head: Statement = { ...parent, children: [] };
      const found = [parent.kind !== "block" && test(head) ? head : undefined];
      for (const each of parent.children) found.push(parent.kind === "block" && test(each) ? each : found.at(-1));
      known?.set(parent, found);
    }
    const latest = known?.get(parent)?.[position];
    if (latest) return latest;
  }
  return undefined;
}

/** The statement passes `test`, or one before it does. */
export const upTo = (statement: Statement, test: Test): Statement | undefined =>
  test(statement) ? statement : latestBefore(statement, test);

/** An agent's routines are kept apart, so that it cannot change what a call of the testbench seems to do. */
const keyOf = ({ origin }: Procedure, name: string): string => `${isRestricted(origin)} ${name}`;

/** Where control can go, through calls too. A call may reach any task or function of that name. */
export class Flow {
  readonly #routines = new Map<string, Procedure[]>();
  readonly #callers = new Map<Procedure, Statement[]>();

  constructor(
    private readonly names: Names,
    procedures: Procedure[],
  ) {
    for (const procedure of procedures)
      if (procedure.name) addTo(this.#routines, keyOf(procedure, procedure.name), procedure);
    for (const statement of procedures.flatMap(({ statements }) => statements))
      for (const callee of this.callees(statement)) addTo(this.#callers, callee, statement);
  }

  callees({ own, kind, procedure }: Statement): Procedure[] {
    // The value that an assignment ends with is no call.
    const mayBeBare = kind === "simple" && !own.some(({ text }) => /^<?=$/.test(text));
    return own.flatMap(({ text }, at) => {
      const isCall = own[at + 1]?.text === "(" || (mayBeBare && at === own.length - 1);
      return (isCall && this.#routines.get(keyOf(procedure, text))) || [];
    });
  }

  callers(procedure: Procedure): Statement[] {
    return this.#callers.get(procedure) ?? [];
  }

  /** The test that a statement, or one that it holds or calls, passes `test`. */
  anywhere(test: Test): Test {
    const found: Test = remembered(
      (statement) => test(statement) || [...statement.children, ...this.#bodies(statement)].some(found),
    );
    return found;
  }

  /** Every statement that a statement holds or calls. */
  reach(statement: Statement): Set<Statement> {
    const all = new Set([statement]);
    for (const each of all) for (const next of [...each.children, ...this.#bodies(each)]) all.add(next);
    return all;
  }

  readonly waits: Test = this.anywhere(({ kind }) => kind === "wait");

  /** It waits for more than time, a clock or a reset, so a faulty design can keep it waiting. */
  readonly isSignalWait: Test = (statement) => {
    const { kind, keyword, own } = statement;
    if (kind === "simple") return own.some(({ text }, at) => /^(get|peek)$/.test(text) && own[at - 1]?.text === ".");
    const isPolling = /^(while|do)$/.test(keyword.text) && (statement.children.length === 0 || this.waits(statement));
    if (!isPolling && !/^(@|wait)$/.test(keyword.text)) return false;
    const isOwn = (name: string): boolean => soundsLikeClock(name) || soundsLikeTime(name);
    return !this.names.errandOf(own) && !this.names.dataIn(own).every(isOwn);
  };

  readonly waitsForSignal: Test = this.anywhere(this.isSignalWait);

  /** Whichever way it goes, it ends the run. */
  readonly closes: Test = this.#always(endsRun);

  /** It is a loop with no way out, as a clock or a monitor is, or it comes to one. */
  readonly isEndless: Test = this.#always((statement) => {
    const { keyword, own } = statement;
    const isForever = keyword.text === "forever" || (keyword.text === "while" && this.names.dataIn(own).length === 0);
    return isForever && !mayLeave(statement) && !descendants(statement).some((each) => each.keyword.text === "break");
  });

  #always(test: Test): Test {
    const holds: Test = remembered((statement) => {
      const { kind, children, own } = statement;
      if (test(statement)) return true;
      if (kind === "simple") return this.#bodies(statement).length > 0 && this.#bodies(statement).every(holds);
      if (kind === "if") return children.length === 2 && children.every(holds);
      if (kind === "fork") return own[0]?.text === "join" && children.some(holds);
      const next = kind === "block" || kind === "wait" ? children.findIndex(holds) : -1;
      return next >= 0 && !children.slice(0, next).some(mayLeave);
    });
    return holds;
  }

  #bodies(statement: Statement): Statement[] {
    return this.callees(statement).flatMap(({ statements }) => statements.slice(0, 1));
  }
}

/** A routine that calls itself gets no for an answer. */
function remembered(test: Test): Test {
  const known = new WeakMap<Statement, boolean>();
  return (statement) => {
    if (!known.has(statement)) known.set(statement, false).set(statement, test(statement));
    return known.get(statement) === true;
  };
}
