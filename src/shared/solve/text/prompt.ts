import { formatDigest } from "../../check/report.ts";
import type { CheckResult } from "../../check/result.ts";
import { VERILOG } from "../../task/kinds.ts";
import type { TaskSnapshot } from "../../task/snapshot.ts";
import { fenced } from "../../text/fences.ts";
import { advised, goalOf, gradingRules, list, paragraphs } from "../prompts.ts";

/** Code takes about three bytes a token, and half of the context is left for the verdict and the answer. */
const BYTES_PER_CONTEXT_TOKEN = 1.5;
/** Up to this, a model writes a whole file more surely than it copies lines to search for. */
const WHOLE_FILE_BYTES = 4000;

const BLOCK =
  "<<<<<<< SEARCH\nlines copied exactly from the file\n=======\nthe lines to put in their place\n>>>>>>> REPLACE";

export const wholeFileRequest = (what: string | undefined, isNew: boolean): string =>
  `Write the complete ${isNew ? "" : "corrected "}SystemVerilog of ${what} in one code block. Write no testbench and no explanation.`;

/** Asked only for code, a small model copies what it was shown. So it gets the goal last, and names the fault first. */
export const repairRequest = (what: string | undefined): string =>
  `Quote the line that is wrong, and say what it must be. Then write the complete corrected SystemVerilog of ${what} in one code block. Write no testbench.`;

export const textIn = ({ files }: TaskSnapshot, path: string): string =>
  new TextDecoder().decode(files.get(path)).replaceAll("\r\n", "\n");

/** Whether a design is to be repaired, or written into files that have no more than its ports. Assertions are neither. */
export function jobOf(snapshot: TaskSnapshot): "repair" | "write" | undefined {
  const { edit, design } = snapshot.task;
  if (!edit.every((path) => design.includes(path))) return undefined;
  const code = edit.map((path) => textIn(snapshot, path).replace(/\/\/.*/g, "")).join("\n");
  return /\b(assign|always\w*|function)\b|\.(\*|\w{1,200} ?\()/.test(code) ? "repair" : "write";
}

export interface Situation {
  /** With the files as they now are, and without those that are hidden. */
  snapshot: TaskSnapshot;
  /** In tokens. */
  context: number;
  /** What `jobOf` says of the user's own files. */
  isRepair: boolean;
  result: CheckResult;
  refusals?: string[];
  advice?: string;
}

/** All that a model with no tools knows in one round. What stays the same comes first, for the server's cache. */
export function textPrompt({ snapshot, context, isRepair, result, refusals = [], advice }: Situation): string {
  const { task } = snapshot;
  const textOf = (path: string) => textIn(snapshot, path);
  const quote = (path: string) => `${path}\n${fenced(textOf(path), VERILOG.test(path) ? "systemverilog" : "")}`;
  const shown = shownFiles(snapshot, result, context * BYTES_PER_CONTEXT_TOKEN);
  const editable = task.edit.filter((path) => shown.has(path) && textOf(path).trim());
  const fixed = [...shown].filter((path) => !task.edit.includes(path) && path !== "AGENTS.md");
  const unshown = task.edit.filter((path) => !shown.has(path));
  const isBlank = task.edit.every((path) => !textOf(path).trim());
  const isShort = editable.every((path) => textOf(path).length <= WHOLE_FILE_BYTES);
  const what = task.edit.length > 1 ? "each file that you change, under its name," : task.edit[0];
  return paragraphs(
    shown.has("AGENTS.md") && textOf("AGENTS.md").trim(),
    !isRepair && goalOf(snapshot),
    gradingRules(snapshot),
    fixed.length > 0 && "These files are read-only:",
    ...fixed.map(quote),
    editable.length > 0 && `This is the code to ${result.verdict === "pass" ? "improve" : "correct"}:`,
    ...editable.map(quote),
    unshown.length > 0 && `There is no room to show ${list(unshown)}.`,
    !isBlank && formatDigest(result),
    refusals.length > 0 && `Of your last answer: ${refusals.join(" ")}`,
    advised(advice),
    isRepair && goalOf(snapshot),
    isShort
      ? isRepair
        ? repairRequest(what)
        : wholeFileRequest(what, isBlank)
      : `For each change, write the file's name and then a block like this. Write no explanation.\n${BLOCK}`,
  );
}

/** The editable files, those with errors first, and then as many others as there is room for. */
function shownFiles({ task, files }: TaskSnapshot, { diagnostics }: CheckResult, bytes: number): Set<string> {
  const blamed = diagnostics.flatMap(({ file = "" }) => (task.edit.includes(file) ? file : []));
  const notes = [...files.keys()].filter((path) => /\.(md|txt|rst)$/i.test(path));
  const shown = new Set<string>();
  let room = bytes;
  for (const path of new Set([
    ...blamed,
    ...task.edit,
    ...notes,
    ...task.design,
    ...task.assertions,
    ...task.testbench,
    ...task.cocotb,
    ...task.dpi,
  ])) {
    const size = files.get(path)?.length;
    if (size === undefined || (size > room && shown.size > 0)) continue;
    shown.add(path);
    room -= size;
  }
  return shown;
}

/** One request as a user would type it, to measure what the loop adds: the goal, and any code that there is. */
export function plainPrompt({ task, files }: TaskSnapshot): string {
  const code = task.edit.map((path) => `${files.get(path)}`).filter((text) => text.trim());
  return paragraphs(task.goal?.trim(), ...code.map((text) => fenced(text)), "Answer with the SystemVerilog code.");
}
