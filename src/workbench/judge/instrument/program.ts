import type { Place } from "../../../shared/check/result.ts";
import type { Assertion } from "../source/assertions.ts";
import { applyEdits, type Edit, type Part, type Unit } from "../source/unit.ts";
import { mark } from "./marks.ts";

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

/** Adds text at an offset of a part. Texts at one offset keep the order in which they were added. */
export function insert(program: Program, part: Part, at: number | undefined, text: string): void {
  if (at !== undefined) program.edits.push({ part, start: at, end: at, text });
}

/** Lists a checkpoint. Returns the statement that reports it, with the time. */
export function addCheckpoint(program: Program, checkpoint: Checkpoint): string {
  const index = program.checkpoints.push(checkpoint) - 1;
  return `$display("${mark(program.secret, "event", `${index} %0t`)}", $realtime);`;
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
