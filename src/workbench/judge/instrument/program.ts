import type { Place } from "../../../shared/check/result.ts";
import type { Survey } from "../bench/survey.ts";
import type { Assertion } from "../source/assertions.ts";
import type { Token } from "../source/lexer.ts";
import { applyEdits, type Edit, type Part, type Unit } from "../source/unit.ts";
import { Checked, mark } from "./marks.ts";

/** A statement whose execution the judge needs to know about. */
export interface Checkpoint extends Place {
  /** finish: the testbench ends the run, for better or worse. quit, stop: something else does. */
  kind: "finish" | "quit" | "stop" | "assertion";
  name: string;
  /** It is in one of the task's `assertions` files, so it must be exercised and catch mutants. */
  graded?: boolean;
  /** The signals that a graded assertion reads are looked up from this. */
  assertion?: Assertion;
  inLibrary?: boolean;
  /** The system task, of a checkpoint that ends the run. */
  token?: Token;
}

/**
 * A unit with statements added that report on the run. Each report carries a secret that no source knows, so
 * none can be forged by printing.
 */
export interface Program {
  unit: Unit;
  secret: string;
  checkpoints: Checkpoint[];
  survey: Survey;
  edits: Edit[];
  /** The sources hold the UVM package itself. */
  uvm: boolean;
}

/** Adds text after what ends at an offset of a part. Texts at one offset keep the order in which they were added. */
export function insert(program: Program, part: Part, at: number | undefined, text: string): void {
  if (at !== undefined) program.edits.push({ part, start: at, end: at, text });
}

/** Adds text before a token, and after all that belongs to the token before it. */
export function insertBefore(program: Program, part: Part, at: number, text: string): void {
  const start = part.tokens[at]?.start;
  if (start !== undefined) program.edits.push({ part, start, end: start, text, isPrefix: true });
}

/** Lists a checkpoint. Returns the statement that reports it, with the time. */
export function addCheckpoint(program: Program, checkpoint: Checkpoint): string {
  const index = program.checkpoints.push(checkpoint) - 1;
  return `$display("${mark(program.secret, "event", `${index} %0t`)}", $realtime);`;
}

/** Under the keywords of Verilog, `::` is a syntax error. */
export const hasOwnKeywords = ({ text }: Part): boolean => text.includes("`begin_keywords");

/** The files to compile, by name. */
export function programTexts(program: Program, more: Edit[] = []): Map<string, string> {
  const { secret, checkpoints, survey } = program;
  const texts = applyEdits(program.unit, [...program.edits, ...more]);
  const held = `bit seen[${checkpoints.length}];
    function automatic void held(int checkpoint);
      if (!seen[checkpoint]) $display("${mark(secret, "held", "%0d")}", checkpoint);
      seen[checkpoint] = 1;
    endfunction`;
  // Each step is reported once, however often the check is made.
  const checked = `bit [1:0] reached[${survey.checks.length}];
    function automatic logic airlab_checked(int check, logic value);
      bit [1:0] step;
      if ((value ^ value) === 1'b0) step = ${Checked.known};
      else step = reached[check] < ${Checked.known} ? ${Checked.onlyUnknown} : ${Checked.unknownAgain};
      if (step > reached[check]) begin
        $display("${mark(secret, "ran", "%0d %0d")}", check, step);
        reached[check] = step;
      end
      return value;
    endfunction`;
  const items = [checkpoints.some(({ graded }) => graded) && held, survey.checks.length > 0 && checked].filter(Boolean);
  if (items.length === 0) return texts;
  const imports = program.unit.parts.some(hasOwnKeywords) ? "import airlab_pkg::airlab_checked;" : "";
  return new Map([["airlab_pkg.sv", `package airlab_pkg; ${items.join("\n")}\nendpackage ${imports}\n`], ...texts]);
}
