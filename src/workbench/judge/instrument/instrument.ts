import type { Task } from "../../../shared/task/schema.ts";
import { surveyBench } from "../bench/survey.ts";
import { findAssertions } from "../source/assertions.ts";
import { statementEnd } from "../source/syntax.ts";
import { isGuest, originOf, type Part, type Unit } from "../source/unit.ts";
import { droppedDumps } from "./dumps.ts";
import { mark, UVM_SUMMARY } from "./marks.ts";
import { insert, type Program } from "./program.ts";
import { watchSystemCalls } from "./system-calls.ts";
import { watchAssertion } from "./watch-assertion.ts";
import { watchStatements, watchThreads } from "./watch-bench.ts";

/** Adds the statements by which a run reports how far it got, how it ended, what failed and who printed what. */
export function instrument(unit: Unit, task: Task, secret: string): Program {
  const uvm = unit.parts.some(declaresUvm);
  const program: Program = {
    unit,
    secret,
    checkpoints: [],
    survey: surveyBench(unit, task),
    edits: droppedDumps(unit),
    uvm,
  };
  for (const part of unit.parts) {
    markUvmSummary(program, part);
    watchSystemCalls(program, part, task);
  }
  watchStatements(program, ({ procedure, keyword }) => isGuest(originOf(procedure.part, keyword), task));
  // Inner assertions first, so that their added text closes before that of the outer ones.
  for (const assertion of findAssertions(unit).reverse()) watchAssertion(program, assertion);
  watchThreads(program);
  for (const part of unit.parts) markFinalBlocks(program, part);
  return program;
}

function declaresUvm({ tokens }: Part): boolean {
  return tokens.some(({ text }, at) => text === "uvm_pkg" && tokens[at - 1]?.text === "package");
}

/** Tells the summary that UVM's own report server prints from a copy of it. */
function markUvmSummary(program: Program, part: Part): void {
  for (const token of part.tokens) {
    if (token.kind !== "string" || !token.text.includes(UVM_SUMMARY)) continue;
    const { editable, file } = originOf(part, token);
    if (editable || !/uvm_report_server/.test(file)) continue;
    insert(program, part, token.start + token.text.indexOf(UVM_SUMMARY), mark(program.secret, "summary"));
  }
}

function markFinalBlocks(program: Program, part: Part): void {
  const { tokens } = part;
  tokens.forEach((token, at) => {
    const isQualifier = /^(assert|assume|cover|:)$/.test(tokens[at - 1]?.text ?? "");
    if (token.text !== "final" || isQualifier || originOf(part, token).role !== "testbench") return;
    insert(program, part, token.end, ` begin $write("${mark(program.secret, "final")}"); `);
    insert(program, part, tokens[statementEnd(tokens, at + 1)]?.end, " end ");
  });
}
