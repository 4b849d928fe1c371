import type { Place } from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { type Assertion, findAssertions } from "./assertions.ts";
import type { Token } from "./lexer.ts";
import { closerOf, nextOutside, proceduralTokens, statementEnd, suspendableTokens, textOf } from "./syntax.ts";
import { applyEdits, type Edit, type LineOrigin, originOf, type Part, placeOf, type Unit } from "./unit.ts";

/** A statement whose execution the judge needs to know about. */
export interface Checkpoint extends Place {
  /** finish: the testbench ends the run. quit: something else does. */
  kind: "finish" | "quit" | "stop" | "assertion";
  name: string;
  /** It is in one of the task's `assertions` files, so it must be exercised and catch mutants. */
  graded?: boolean;
  /** The signals that a graded assertion reads are looked up from this. */
  assertion?: Assertion;
  inLibrary?: boolean;
}

/**
 * A unit with statements added that report on the run. Each report carries a secret that no source knows, so
 * none can be forged by printing.
 */
export interface Program {
  unit: Unit;
  secret: string;
  checkpoints: Checkpoint[];
  edits: Edit[];
  /** The sources hold the UVM package itself. */
  uvm: boolean;
}

/** event: a checkpoint was reached. held: an assertion passed non-vacuously. open, close: round an editable file's output. */
export type MarkKind = "event" | "held" | "open" | "close" | "summary" | "final";
export const mark = (secret: string, kind: MarkKind, rest = ""): string => `{${secret} ${kind} ${rest}}`;

export const UVM_SUMMARY = "--- UVM Report Summary ---";
const PRINTS = /^\$(f?)(display|write|strobe)([bho]?)$/;
const DROPPED_IF_EDITABLE = /^\$(f?monitor([bho]|on|off)?|timeformat|printtimescale)$/;

/**
 * Text that may not end the run or print its result. That is all editable text, unless the agent is to write the
 * whole testbench: then nothing else could.
 */
export function isGuest({ editable, role }: LineOrigin, task: Task): boolean {
  return editable && !(role === "testbench" && task.testbench.every((file) => task.edit.includes(file)));
}

export function instrument(unit: Unit, task: Task, secret: string): Program {
  const program: Program = { unit, secret, checkpoints: [], edits: droppedDumps(unit), uvm: false };

  for (const part of unit.parts) {
    const { tokens } = part;
    let procedural: Uint8Array | undefined;
    let suspendable: Uint8Array | undefined;
    tokens.forEach((token, at) => {
      if (token.text === "uvm_pkg" && tokens[at - 1]?.text === "package") program.uvm = true;
      if (token.kind === "string" && token.text.includes(UVM_SUMMARY)) markSummary(program, part, token);
      if (token.kind !== "system") return;
      const origin = originOf(part, token);
      const callEnd = tokens[at + 1]?.text === "(" ? closerOf(tokens, at + 1) : at;
      const semicolon = tokens[callEnd + 1]?.text === ";" ? tokens[callEnd + 1] : undefined;
      const replace = (last: Token | undefined, text: string): void => {
        program.edits.push({ part, start: token.start, end: (last ?? token).end, text });
      };

      if (/^\$(finish|stop|exit)$/.test(token.text) && semicolon) {
        const mayFinish = !isGuest(origin, task) && (origin.role === "testbench" || origin.role === "library");
        const kind = token.text === "$stop" ? "stop" : mayFinish ? "finish" : "quit";
        const checkpoint = { kind, name: token.text, inLibrary: origin.role === "library" } as const;
        const report = addCheckpoint(program, { ...checkpoint, ...placeOf(unit, part, token) });
        // Verilator would go on to the next statement.
        suspendable ??= suspendableTokens(tokens);
        const halt = suspendable[at] && !checkpoint.inLibrary ? "wait (0);" : "";
        replace(semicolon, `begin ${report} ${token.text === "$exit" ? "$exit" : "$finish"}; ${halt} end `);
      } else if (isGuest(origin, task) && DROPPED_IF_EDITABLE.test(token.text)) {
        if (semicolon) replace(semicolon, "begin end ");
      } else if (isGuest(origin, task) && (PRINTS.test(token.text) || /^\$(info|warning)$/.test(token.text))) {
        procedural ??= proceduralTokens(tokens);
        if (!semicolon || !(PRINTS.test(token.text) || procedural[at])) {
          // No marks can go round this one, so it loses its text; lint has shown it already.
          replace(tokens[callEnd], '$info("")');
          return;
        }
        // Everything goes to standard output at once, between the two marks.
        const [, toFile, verb, radix] = PRINTS.exec(token.text) ?? [];
        const call = verb ? `$${verb === "write" ? verb : "display"}${radix}` : token.text;
        const comma = toFile && callEnd > at ? nextOutside(tokens, at + 2, ",") : at;
        const head = comma === at ? call : comma === callEnd ? `${call}()` : `${call}(`;
        replace(tokens[comma], `begin $write("${mark(secret, "open")}"); ${head}`);
        insert(program, part, semicolon.end, ` $write("${mark(secret, "close")}"); end `);
      }
    });
  }
  // Inner assertions first, so that their added text closes before that of the outer ones.
  for (const assertion of findAssertions(unit).reverse()) watchAssertion(program, assertion);
  for (const part of unit.parts) markFinalBlocks(program, part);
  return program;
}

/** The files to lint, by name: the sources' own text. */
export const plainTexts = (unit: Unit): Map<string, string> => applyEdits(unit, droppedDumps(unit));

/** A waveform that the sources ask for would only be thrown away with the run's folder. */
function droppedDumps({ parts }: Unit): Edit[] {
  return parts.flatMap((part) =>
    part.tokens.flatMap(({ text, start }, at) => {
      const last = text.startsWith("$dump") ? part.tokens[nextOutside(part.tokens, at, ";")] : undefined;
      return last?.text === ";" ? [{ part, start, end: last.end, text: "begin end " }] : [];
    }),
  );
}

/** The files to compile, by name. */
export function programTexts(program: Program, more: Edit[] = []): Map<string, string> {
  const texts = applyEdits(program.unit, [...program.edits, ...more]);
  if (!program.checkpoints.some(({ graded }) => graded)) return texts;
  const once = `package airlab_pkg; bit seen[${program.checkpoints.length}];
    function automatic void held(int checkpoint);
      if (!seen[checkpoint]) $display("${mark(program.secret, "held", "%0d")}", checkpoint);
      seen[checkpoint] = 1;
    endfunction
  endpackage\n`;
  return new Map([["airlab_pkg.sv", once], ...texts]);
}

/** Makes the top module dump every signal to `file`. */
export function dumpEdits({ parts }: Unit, top: string, file: string): Edit[] {
  return parts.flatMap((part) => {
    const name = part.tokens.findIndex(
      ({ text }, at) => text === top && /^(module|program|automatic)$/.test(part.tokens[at - 1]?.text ?? ""),
    );
    const end = name < 0 ? undefined : part.tokens.slice(name).find(({ text }) => /^end(module|program)$/.test(text));
    const text = ` initial begin $dumpfile("${file}"); $dumpvars; end `;
    return end ? [{ part, start: end.start, end: end.start, text }] : [];
  });
}

function insert(program: Program, part: Part, at: number | undefined, text: string): void {
  if (at !== undefined) program.edits.push({ part, start: at, end: at, text });
}

function addCheckpoint(program: Program, checkpoint: Checkpoint): string {
  return `$display("${mark(program.secret, "event", `${program.checkpoints.push(checkpoint) - 1} %0t`)}", $realtime);`;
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

function markSummary(program: Program, part: Part, token: Token): void {
  const { editable, file } = originOf(part, token);
  if (editable || !/uvm_report_server/.test(file)) return;
  insert(program, part, token.start + token.text.indexOf(UVM_SUMMARY), mark(program.secret, "summary"));
}

/** An action block can hide a failure, and a simulator says nothing of a vacuous pass. */
function watchAssertion(program: Program, assertion: Assertion): void {
  const { part, origin, first, open, close, otherwise, last } = assertion;
  const { tokens } = part;
  const graded = origin.role === "assertions";
  if (!graded && otherwise === undefined) return;
  // The author of a protected file may demote a failure to a warning; then the task's `warnings` decides.
  const action = otherwise === undefined ? [] : tokens.slice(otherwise, last).map(({ text }) => text);
  if (!graded && !origin.editable && action.includes("$warning")) return;

  const index = program.checkpoints.length;
  const place = placeOf(program.unit, part, assertion.token);
  const report = addCheckpoint(program, { kind: "assertion", name: assertion.name, graded, assertion, ...place });
  const held = `airlab_pkg::held(${index});`;
  const isBody =
    /^(\)|:|else|always\w*|initial)$/.test(tokens[first - 1]?.text ?? "") && tokens[first - 2]?.text !== "begin";
  const twin = graded && assertion.concurrent ? ` cover property ${textOf(tokens, open, close)} ${held} ` : "";
  const wrapped = twin !== "" && isBody;

  if (wrapped) insert(program, part, tokens[first]?.start, "begin ");
  insert(program, part, tokens[close]?.end, ` begin ${graded && !assertion.concurrent ? held : ""} `);
  if (otherwise === undefined) insert(program, part, tokens[last]?.end, ` end else ${report}`);
  else {
    insert(program, part, tokens[otherwise]?.start, " end ");
    insert(program, part, tokens[otherwise]?.end, ` begin ${report} `);
    insert(program, part, tokens[last]?.end, " end ");
  }
  insert(program, part, tokens[last]?.end, twin + (wrapped ? "end " : ""));
}
