import type { Place } from "../../../shared/check/result.ts";
import { compilePattern } from "../../../shared/task/pattern.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { isRestricted } from "../rules/restricted.ts";
import type { Token } from "../source/lexer.ts";
import { descendants, isDeclaration, lineage, type Procedure, type Statement } from "../source/statements.ts";
import { placeOf, type Unit } from "../source/unit.ts";
import { COMPLAINT, failureIn, hasRatio, MAY_BE_FAILURE, type PrintVoice, SUCCESS } from "./failure-words.ts";
import { endsRun, type Flow, latestBefore, RETURNS_CODE, threadOf } from "./flow.ts";
import { type Condition, guardsOf } from "./guards.ts";
import { assignmentOf, type Names } from "./names.ts";
import { printIn, sampleLines, type Wording, wordingOf, wordingOfText } from "./speech.ts";

/** A statement whose text is read for a report of failure. */
export interface Speaker extends PrintVoice, Place {
  statement: Statement;
  wording: Wording;
  /** It may run before there is any time to tell. */
  mayBeConstant?: boolean;
  /** It is under a failed comparison, but its words are none that airlab knows. */
  isUnread?: boolean;
  /** It assigns a score, and speaks unless these tokens have the truth value that a good run gives them. */
  unless?: { value: Token[]; is: boolean };
}

/** certainly: running it is a failure. perhaps: that depends on the values that it prints. */
export type Outcome = "certainly" | "perhaps";

const CERTAINTY: PrintVoice["when"][] = ["always", "perhaps", "guarded", "failed"];
const RAISES = /^(\$error|\$fatal|uvm_report_error|uvm_report_fatal)$/;
const LEAVES = /^(return|continue|break|disable)$/;

/** Which statements report a failure, by a severity task or in words. */
export class Reports {
  readonly speakers = new Map<Statement, Speaker>();
  readonly #outcomes = new Map<Statement, Outcome>();
  readonly #excuses: RegExp[];
  readonly #excused = new Set<Statement>();
  readonly #wordings = new Map<Statement, Wording>();
  readonly #ofRoutine = new Map<Procedure, PrintVoice["when"]>();
  readonly #firstExit = new Map<Procedure, number>();
  readonly #isIdle = new Map<Statement, boolean>();

  constructor(
    unit: Unit,
    task: Task,
    private readonly names: Names,
    private readonly flow: Flow,
    procedures: Procedure[],
  ) {
    this.#excuses = task.excuse.map(compilePattern);
    const simple = procedures.flatMap(({ statements }) => statements.filter(({ kind }) => kind === "simple"));
    const codes: Statement[] = [];
    for (const statement of simple) {
      const raises = statement.own.slice(0, 5).some(({ text }) => RAISES.test(text));
      // A warning is no failure, unless a failed check of the testbench says in so many words that it is.
      const isWarning = /^(\$warning|uvm_report_warning)$/.test(statement.keyword.text);
      const warns =
        isWarning && !(MAY_BE_FAILURE.test(wordingOf(names, statement).text) && this.#when(statement) === "failed");
      if (raises || (statement.keyword.text === "$warning" && task.warnings === "fail"))
        this.#outcomes.set(statement, "certainly");
      else if (statement.keyword.text === RETURNS_CODE) codes.push(statement);
      else if (!warns && (printIn(statement) !== undefined || statement.own.some(({ kind }) => kind === "string")))
        this.#wordings.set(statement, wordingOf(names, statement));
    }
    const made = [...this.#wordings].flatMap(([statement, wording]) =>
      printIn(statement) === undefined && !isRestricted(statement.procedure.origin) ? [wording] : [],
    );
    const elsewhere = {
      signals: [...new Set(made.flatMap(({ signals }) => signals))],
      counts: [...new Set(made.flatMap(({ counts }) => counts))],
    };
    const hasOpenPrint = [...this.#wordings].some(
      ([statement, { isOpen }]) => isOpen && printIn(statement) !== undefined,
    );

    for (const [statement, wording] of this.#wordings) {
      const { text, options, isOpen, signals, counts } = wording;
      const isPrint = printIn(statement) !== undefined;
      const words = [text, ...options].join("\n");
      const isOnce = isPrint && this.isOnce(statement);
      const isRatio = isOnce && sampleLines(wording, "7").some((line) => hasRatio(line) && !text.includes(line));
      const when = this.#when(statement);
      const mayTell = isPrint && (isOpen || isRatio || when === "failed");
      if (!MAY_BE_FAILURE.test(words) && !COMPLAINT.test(words) && !mayTell) continue;
      const speaker: Speaker = {
        ...{ ...wording, statement, wording, when },
        ...(isOpen && signals.length + counts.length === 0 && elsewhere),
        ...placeOf(unit, statement.procedure.part, statement.keyword),
      };
      // Under a failed check, a call such as log("bad data") is a report, whatever becomes of its string.
      const speaks =
        isPrint ||
        (when === "failed" &&
          flow.callees(statement).length > 0 &&
          !assignmentOf(statement) &&
          !isDeclaration(statement));
      if (!speaks && !hasOpenPrint) continue;

      // Any other string is heard only as a value that some print is given.
      const voice: PrintVoice = speaks ? speaker : { ...speaker, format: "", choices: "", when: "perhaps" };
      const fails = (line: string): boolean => failureIn(line, [voice]) !== undefined;
      const certain = sampleLines(wording, "0").filter(fails);
      const others = [...sampleLines(wording, "7"), ...options.flatMap((option) => sampleLines(wording, "0", option))];
      const possible = others.filter((line) => fails(line) || (isRatio && hasRatio(line)));
      const stands = (line: string): boolean => !this.#isExcused(line);
      if (certain.some(stands)) this.#outcomes.set(statement, "certainly");
      else if (possible.some(stands)) this.#outcomes.set(statement, "perhaps");
      else if (certain.length + possible.length > 0) this.#excused.add(statement);
      const isCompared = guardsOf(names, statement).find(({ sense }) => sense !== "constant")?.sense === "failed";
      const isUnread =
        when === "failed" &&
        isCompared &&
        !SUCCESS.test(text) &&
        certain.length + possible.length === 0 &&
        sampleLines(wording, "0").every(stands);
      if (isPrint || (speaks && certain.length > 0))
        this.speakers.set(statement, { ...speaker, isOnce: isOnce && (isRatio || isOpen), isUnread });
    }
    for (const statement of codes) {
      const deciders = statement.own.slice(2, -1);
      this.#wordings.set(statement, { ...wordingOfText(""), deciders });
      if (names.dataIn(deciders).length > 0) this.#outcomes.set(statement, "perhaps");
      else if (deciders.some(({ text }) => /[1-9][^']*$/.test(text))) this.#outcomes.set(statement, "certainly");
    }
  }

  get outcomes(): ReadonlyMap<Statement, Outcome> {
    return this.#outcomes;
  }

  /** Lists a statement that reports a failure by running, unless the task excuses its text. */
  add(speaker: Speaker): void {
    const { statement, wording, unless } = speaker;
    this.speakers.set(statement, speaker);
    if (unless) this.#wordings.set(statement, { ...wording, deciders: unless.value });
    if (!this.#isExcused(wording.text)) this.#outcomes.set(statement, unless ? "perhaps" : "certainly");
  }

  /** It can report a failure, or could if the task did not excuse it. */
  wouldReport(statement: Statement): boolean {
    return this.#outcomes.has(statement) || this.#excused.has(statement);
  }

  wordingOf(statement: Statement): Wording | undefined {
    return this.#wordings.get(statement);
  }

  /** It says that all is well, and nothing else. */
  praises(statement: Statement): boolean {
    return !this.#outcomes.has(statement) && SUCCESS.test(this.#wordings.get(statement)?.text ?? "");
  }

  /** Every run that ends prints it, whatever the design does. */
  isInevitable(statement: Statement): boolean {
    const mayHang = (each: Statement): boolean =>
      latestBefore(each, this.flow.waitsForSignal) !== undefined || each.procedure.kind === "routine";
    return this.#whenReached(statement) === "always" && !mayHang(statement);
  }

  /** A thread that drives nothing: it waits, and then reports or ends the run. */
  isIdle(thread: Statement): boolean {
    const acts = (statement: Statement): boolean => {
      const name = assignmentOf(statement)?.name;
      return name ? !this.names.isScore(name) : statement.kind === "simple" && this.flow.waits(statement);
    };
    if (!this.#isIdle.has(thread)) this.#isIdle.set(thread, this.flow.waits(thread) && !descendants(thread).some(acts));
    return this.#isIdle.get(thread) === true;
  }

  #isExcused(line: string): boolean {
    return this.#excuses.some((excuse) => excuse.test(line));
  }

  /** It is in no loop, and not called from one. */
  isOnce(statement: Statement): boolean {
    const isRepeated = (each: Statement): boolean =>
      each.procedure.kind === "always"
        ? !each.parent?.children.some(this.flow.closes)
        : lineage(each).some(({ kind }) => kind === "loop");
    const callers = this.flow.callers(statement.procedure);
    return (
      !isRepeated(statement) && !callers.some(isRepeated) && (callers.length <= 2 || callers.every(this.flow.closes))
    );
  }

  #when(statement: Statement): PrintVoice["when"] {
    if (/monitor/.test(statement.keyword.text)) return "always";
    const reached = this.#whenReached(statement);
    const next = statement.parent?.kind === "wait" ? statement.parent : statement;
    const isLastWord =
      next.parent?.kind === "block" && next.parent.children.slice(next.position + 1, next.position + 2).some(endsRun);
    const when = reached === "always" && isLastWord ? "perhaps" : reached;
    // A design may speak of errors that it is built to meet, so only a plain report counts.
    return statement.procedure.origin.role === "design" && when !== "always" ? "perhaps" : when;
  }

  #whenReached(statement: Statement): PrintVoice["when"] {
    const guards = guardsOf(this.names, statement);
    const live = guards.filter(({ sense }) => sense !== "constant");
    if (failedGuard(live)) return "failed";
    const own = live.length > 0 ? "guarded" : guards.length > 0 || this.#mayBeMissed(statement) ? "perhaps" : "always";
    const inherited = this.#whenCalled(statement.procedure);
    return CERTAINTY.indexOf(own) > CERTAINTY.indexOf(inherited) || own === "guarded" ? own : inherited;
  }

  #whenCalled(procedure: Procedure): PrintVoice["when"] {
    if (procedure.kind !== "routine") return procedure.kind === "always" ? "perhaps" : "always";
    if (!this.#ofRoutine.has(procedure)) {
      this.#ofRoutine.set(procedure, "perhaps");
      const all = new Set(this.flow.callers(procedure).map((caller) => this.#whenReached(caller)));
      const least = CERTAINTY.find((when) => all.has(when)) ?? "perhaps";
      // A whole test that a condition selects has banners too.
      const isTest = least !== "always" && procedure.statements.slice(0, 1).some(this.flow.waits);
      this.#ofRoutine.set(procedure, isTest || (least === "always" && all.size > 1) ? "perhaps" : least);
    }
    return this.#ofRoutine.get(procedure) ?? "perhaps";
  }

  #mayBeMissed(statement: Statement): boolean {
    const { procedure } = statement;
    if (!this.#firstExit.has(procedure)) {
      const exits = procedure.statements.filter((each) => endsRun(each) || LEAVES.test(each.keyword.text));
      const good = exits.find((exit) =>
        guardsOf(this.names, exit).some(({ sense }) => sense === "good" || sense === "unclear"),
      );
      this.#firstExit.set(procedure, good?.first ?? Infinity);
    }
    const isRaced = lineage(statement).some(({ kind, own }) => kind === "fork" && own[0]?.text !== "join");
    const isLate =
      procedure.kind !== "routine" &&
      this.isIdle(threadOf(statement)) &&
      latestBefore(statement, this.flow.waits) !== undefined;
    return isRaced || isLate || statement.first > (this.#firstExit.get(procedure) ?? Infinity);
  }
}

/** The guard that shows a failed check. The `else` of an equality does only if nothing stands between. */
export function failedGuard(live: Condition[]): Condition | undefined {
  const [innermost, next] = live;
  if (innermost?.sense === "failed" || innermost?.sense === "unmatched") return innermost;
  return innermost?.sense === "unclear" && next?.sense === "failed" && next.statement.kind === "assert"
    ? next
    : undefined;
}
