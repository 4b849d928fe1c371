import type { Task } from "../../../shared/task/schema.ts";
import { ENDS_THE_RUN, RETURNS_CODE } from "../bench/flow.ts";
import type { Token } from "../source/lexer.ts";
import { closerOf, nextOutside, proceduralTokens, suspendableTokens, textOf } from "../source/syntax.ts";
import { isGuest, originOf, type Part, placeOf } from "../source/unit.ts";
import { mark } from "./marks.ts";
import { addCheckpoint, type Checkpoint, insert, type Program } from "./program.ts";

const PRINTS = /^\$(f?)(display|write|strobe)([bho]?)$/;
const REMARKS = /^\$(info|warning)$/;
const DROPPED_IF_EDITABLE = /^\$(f?monitor([bho]|on|off)?|timeformat|printtimescale)$/;

/** A call of a system task. The numbers are indexes into its part's tokens. */
interface SystemCall {
  part: Part;
  name: Token;
  first: number;
  /** Its closing bracket, or its name if it has none. */
  last: number;
  /** Absent where the call is not a statement of its own. */
  semicolon?: Token;
}

/** Makes each end of the run report itself, and keeps a guest's output apart from the testbench's. */
export function watchSystemCalls(program: Program, part: Part, task: Task): void {
  // Each takes a pass over the whole part, and most parts need neither.
  let suspendable: Uint8Array | undefined;
  let procedural: Uint8Array | undefined;

  for (const call of systemCallsIn(part)) {
    const { text } = call.name;
    const guest = isGuest(originOf(part, call.name), task);
    if (ENDS_THE_RUN.test(text) && call.semicolon) {
      suspendable ??= suspendableTokens(part.tokens);
      reportEnding(program, call, task, Boolean(suspendable[call.first]));
    } else if (guest && DROPPED_IF_EDITABLE.test(text)) {
      if (call.semicolon) replaceUpTo(program, call, call.semicolon, "begin end ");
    } else if (guest && (PRINTS.test(text) || REMARKS.test(text))) {
      procedural ??= proceduralTokens(part.tokens);
      if (call.semicolon && (PRINTS.test(text) || procedural[call.first])) fenceOutput(program, call);
      // No marks can go round this one, so it loses its text; lint has shown it already.
      else replaceUpTo(program, call, part.tokens[call.last], '$info("")');
    }
  }
}

function systemCallsIn(part: Part): SystemCall[] {
  const { tokens } = part;
  return tokens.flatMap((name, first) => {
    if (name.kind !== "system") return [];
    const last = tokens[first + 1]?.text === "(" ? closerOf(tokens, first + 1) : first;
    const next = tokens[last + 1];
    return [{ part, name, first, last, semicolon: next?.text === ";" ? next : undefined }];
  });
}

function reportEnding(program: Program, call: SystemCall, task: Task, canWait: boolean): void {
  const { part, name } = call;
  const origin = originOf(part, name);
  const inLibrary = origin.role === "library";
  const isNamed = origin.file === task.finish?.file && origin.line === task.finish.line;
  const isStop = name.text === "$stop";
  const mayFinish = !isGuest(origin, task) && (origin.role === "testbench" || isNamed || (inLibrary && !isStop));
  const kind: Checkpoint["kind"] = mayFinish ? "finish" : isStop ? "stop" : "quit";
  const place = placeOf(program.unit, part, name);
  const report = addCheckpoint(program, { kind, name: name.text, inLibrary, token: name, ...place });
  const end = name.text === "$exit" ? "$exit" : "$finish";
  // Verilator would go on to the next statement.
  const halt = canWait && !inLibrary ? "wait (0);" : "";
  const code = name.text === RETURNS_CODE && call.last > call.first && textOf(part.tokens, call.first + 1, call.last);
  const objection = code ? `if (${code} !== 0) $error("The testbench ended with an exit code other than 0.");` : "";
  replaceUpTo(program, call, call.semicolon, `begin ${objection} ${report} ${end}; ${halt} end `);
}

/** Sends what a call prints to standard output, at once, between two marks. */
function fenceOutput(program: Program, call: SystemCall): void {
  const { head, upTo } = immediateForm(call);
  replaceUpTo(program, call, call.part.tokens[upTo], `begin $write("${mark(program.secret, "open")}"); ${head}`);
  insert(program, call.part, call.semicolon?.end, ` $write("${mark(program.secret, "close")}"); end `);
}

/** The start of the same call with no file and no delay, as `$display(` is for `$fstrobe(fd,`, and what it replaces. */
function immediateForm({ part, name, first, last }: SystemCall): { head: string; upTo: number } {
  const [, toFile, verb, radix] = PRINTS.exec(name.text) ?? [];
  const plain = verb ? `$${verb === "write" ? verb : "display"}${radix}` : name.text;
  if (!toFile || last === first) return { head: plain, upTo: first };
  const afterFile = nextOutside(part.tokens, first + 2, ",");
  return { head: afterFile === last ? `${plain}()` : `${plain}(`, upTo: afterFile };
}

function replaceUpTo(program: Program, { part, name }: SystemCall, last: Token | undefined, text: string): void {
  program.edits.push({ part, start: name.start, end: (last ?? name).end, text });
}
