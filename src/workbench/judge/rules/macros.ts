import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import type { Unit } from "../source/unit.ts";
import { UNLESS_OWN } from "./restricted.ts";

/**
 * Macros outlive their file, so an editable one could rewrite the testbench. The sources are therefore preprocessed
 * a second time with the editable files reduced to what is harmless, and the protected text must come out the same.
 */

/** Numbers, operators and other macros: a width, say, that the testbench takes from the design. */
const CONSTANT = /^(?:\s|\d*'[sS]?[bodhBODH][\da-fA-F_]+|\d|`\w+|\$clog2|[-+*/()<>:.[\]_])*$/;
const isConstant = (body: string): boolean =>
  CONSTANT.test(body.replace(/'[sS]?[bodhBODH][\da-fA-F_]+/g, "0").replace(/`\w+/g, "0")) &&
  !/\/[/*]/.test(body) &&
  body.split("(").length === body.split(")").length;

/** The sources with their editable files reduced, or nothing if those cannot affect the preprocessor. */
export function withoutEditableMacros(sources: Map<string, string>, task: Task): Map<string, string> | undefined {
  const editable = task.edit.map((file) => [file, sources.get(file) ?? ""] as const);
  if (!editable.some(([, text]) => /`(?!(timescale|default_nettype|resetall)\b)/.test(text))) return undefined;

  const owned = new Set(task.defines.map((macro) => macro.replace(/=.*/, "")));
  for (const [file, text] of sources) {
    if (task.edit.includes(file)) continue;
    for (const [, name = ""] of text.matchAll(/`(?:define|ifn?def|elsif)\s+(\w+)/g)) owned.add(name);
    for (const [, test = ""] of text.matchAll(/`(?:ifn?def|elsif)\s*\((.*)/g))
      for (const name of test.split(/\W+/)) owned.add(name);
  }
  const reduce = (line: string): string => {
    const [, name = "", body = ""] = /^\s*`define\s+(\w+)(?![(\w])(.*)/.exec(line) ?? [];
    if (name) return !owned.has(name) && !/^uvm/i.test(name) && isConstant(body) ? line : "";
    return line.match(/`include\s*"[^"`]*"|`(ifn?def|elsif)\s+\w+|`(else|endif)\b/g)?.join(" ") ?? "";
  };
  const reduced = editable.map(([file, text]) => {
    const code = text.replace(/"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g, (found) =>
      found.startsWith('"') ? found : " ",
    );
    return [file, code.replaceAll("\\\n", " ").split("\n").map(reduce).join("\n")] as const;
  });
  return new Map([...sources, ...reduced]);
}

/** Compares the protected text of the real unit with that of the reduced one. */
export function changedByMacros(real: Unit, reduced: Unit): Diagnostic[] {
  const [ours, theirs] = [protectedLines(real), protectedLines(reduced)];
  const at = ours.findIndex(({ text }, index) => text !== theirs[index]?.text);
  const [one, other] = at < 0 ? [theirs[ours.length]] : [ours[at], theirs[at]];
  const changed = one && other && other.file === one.file && other.line < one.line ? other : one;
  if (!changed) return [];
  return [
    finding("forbidden-macro", "A macro from an editable file changes this protected text.", {
      file: changed.file,
      line: changed.line,
      hint: `An editable file may give protected ones only plain numbers, under names that they do not define or test. ${UNLESS_OWN}`,
    }),
  ];
}

function protectedLines({ parts }: Unit): { file: string; line: number; text: string }[] {
  return parts.flatMap(({ text, origins }) => {
    const lines = text.split("\n");
    return origins.flatMap(({ file, line, protectedText }, at) =>
      protectedText ? [{ file, line, text: (lines[at] ?? "").replace(/\s+/g, " ").trim() }] : [],
    );
  });
}
