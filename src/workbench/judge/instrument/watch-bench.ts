import { endsRun } from "../bench/flow.ts";
import type { Speaker } from "../bench/reports.ts";
import { argumentsAt, printIn, sampleLines } from "../bench/speech.ts";
import type { Statement } from "../source/statements.ts";
import { isRepeatable, textOf } from "../source/syntax.ts";
import { type MarkKind, mark } from "./marks.ts";
import { hasOwnKeywords, insert, insertBefore, type Program } from "./program.ts";

const report = ({ secret }: Program, kind: MarkKind, index?: number): string =>
  `$display("${mark(secret, kind, `${index ?? ""}`)}");`;

function wrap(program: Program, { procedure: { part }, first, last }: Statement, before: string, after = ""): void {
  insertBefore(program, part, first, `begin ${before} `);
  insert(program, part, part.tokens[last]?.end, ` ${after} end `);
}

/** Makes each speaker name itself, each check say that it ran, and each call that ends the run say who called. */
export function watchStatements(program: Program, isGuest: (statement: Statement) => boolean): void {
  const { speakers, checks, exits, fatals } = program.survey;
  speakers.forEach((speaker, index) => {
    watchSpeaker(program, speaker, index, isGuest(speaker.statement));
  });
  exits.forEach(({ statement }, index) => {
    if (!endsRun(statement)) wrap(program, statement, report(program, "via", index));
  });
  const isPowerup = [1, 2].map((kind) => `$test$plusargs("verilator+rand+reset+${kind}")`).join(" || ");
  for (const statement of fatals) wrap(program, statement, `if ($realtime != 0 || !(${isPowerup}))`);
  const checked = `${program.unit.parts.some(hasOwnKeywords) ? "" : "airlab_pkg::"}airlab_checked`;
  checks.forEach(({ statement }, index) => {
    if (statement?.kind === "simple") wrap(program, statement, `if (${checked}(${index}, ${knownness(statement)})) ;`);
    else if (statement?.kind === "case") wrap(program, statement, `if (${checked}(${index}, 0)) ;`);
    else if (statement?.brackets) {
      const { part } = statement.procedure;
      insert(program, part, part.tokens[statement.brackets[0]]?.end, `${checked}(${index}, !(!(`);
      insertBefore(program, part, statement.brackets[1], ")))");
      for (const token of testsForUnknown(statement)) insert(program, part, token.end, "=");
    }
  });
}

/**
 * The == of `if (q != want || q == 'x) FAIL`. It is meant as ===: as written, it is never true in a simulator that has
 * x, and true of a right value in one that has not.
 */
function testsForUnknown({ kind, own, children }: Statement): Statement["own"] {
  const isFailing = kind === "if" && children.length === 1 && own.some(({ text }) => /^!==?$/.test(text));
  return own.filter(({ text }, at) => isFailing && text === "==" && /^\d*'\w?x+$/i.test(own[at + 1]?.text ?? ""));
}

/** An expression that is x if the statement's comparison is, as in `errors += q != want`. */
function knownness({ own }: Statement): string {
  const from = own.findIndex(({ text }) => /^(<?=|[-+|&]=)$/.test(text)) + 1;
  const choice = own.findIndex(({ text }) => text === "?");
  const value = own.slice(from, choice < 0 ? undefined : choice);
  const balance = value.reduce((sum, { text }) => sum + Number(text === "(") - Number(text === ")"), 0);
  const isPlain = from > 0 && balance === 0 && isRepeatable(value) && !value.some(({ text }) => /^[#@]$/.test(text));
  return isPlain && value.some(({ text }) => /^[=!]=$/.test(text)) ? `!(${textOf(value, 0, value.length - 1)})` : "0";
}

function watchSpeaker(program: Program, speaker: Speaker, index: number, isGuest: boolean): void {
  const { statement, wording, mayBeConstant, unless } = speaker;
  const { own, procedure } = statement;
  const isTimed = !mayBeConstant && !/monitor/.test(statement.keyword.text);
  const heading = (kind: MarkKind): string =>
    isTimed
      ? `"${mark(program.secret, kind, `${index} %0t`)}", $realtime`
      : `"${mark(program.secret, kind, `${index}`)}"`;
  const opening = (kind: MarkKind): string => `$write(${heading(kind)});`;
  const hush = report(program, "hush");
  const copy = (print: string): string => `${opening("copy")} ${print} ${hush}`;
  const sample = `$display("${sampleLines(wording, "_")
    .join(" ")
    .replace(/["\\%]/g, "")}");`;

  const name = printIn(statement);
  const [, toFile, verb] = (!isGuest && /^\$(f?)(display|write|strobe|monitor)/.exec(own[name ?? 0]?.text ?? "")) || [];
  if (statement.kind === "if")
    insert(program, procedure.part, procedure.part.tokens[statement.last]?.end, ` else begin ${copy(sample)} end `);
  else if (unless) {
    const isSpoilt = `(!(${textOf(unless.value, 0, unless.value.length - 1)})) !== ${unless.is ? 0 : 1}`;
    wrap(program, statement, `if (${isSpoilt}) begin ${copy(sample)} end`);
  } else if (name === undefined) wrap(program, statement, copy(sample));
  else if (toFile) {
    // The judge reads no log file.
    const values = argumentsAt(own, name).slice(1);
    const texts = values.map((value) => textOf(value, 0, value.length - 1));
    const print = `$${verb === "write" ? verb : "display"}(${texts.join(", ")});`;
    wrap(program, statement, `${copy(isRepeatable(values.flat()) ? print : sample)} ${opening("say")}`, hush);
  } else if (
    verb === "strobe" ||
    verb === "monitor" ||
    (verb && own[name + 2]?.kind === "string" && !wording.isShort)
  ) {
    // The first two print later, so the marks must be part of their text. For the others, that is quicker.
    insert(program, procedure.part, own[name + 1]?.end, `${heading("say")}, `);
    insertBefore(program, procedure.part, statement.last - 1, `, "${mark(program.secret, "hush")}\\n"`);
  } else wrap(program, statement, opening("say"), hush);
}

/** Makes each thread say when it begins, and when its work is done. */
export function watchThreads(program: Program): void {
  for (const [index, { statement, settlesAt, isDeadline }] of [...program.survey.threads.entries()].reverse()) {
    const done = report(program, "done", index);
    wrap(program, statement, report(program, "begun", index), settlesAt ? "" : done);
    if (settlesAt) wrap(program, settlesAt, done);
    if (isDeadline && statement.parent) wrap(program, statement.parent, "", report(program, "joined", index));
  }
}
