import { addTo } from "../source/lists.ts";
import type { Procedure } from "../source/statements.ts";
import { originOf, type Part, type Unit } from "../source/unit.ts";

/** Functions that may be evaluated before the run, as in a parameter, where they can have no side effect. */
export function constantFunctions({ parts }: Unit, procedures: Procedure[]): Set<Procedure> {
  const functions = new Map<string, Procedure[]>();
  for (const each of procedures)
    if (each.part.tokens[each.start]?.text === "function") addTo(functions, each.name ?? "", each);
  const found = new Set<Procedure>();
  const noteCall = (part: Part, at: number): void => {
    const [before, name, after] = [-1, 0, 1].map((offset) => part.tokens[at + offset]);
    if (!name || after?.text !== "(" || before?.text === "." || name.text === "new") return;
    const isFromDesign = originOf(part, name).role === "design";
    for (const callee of functions.get(name.text) ?? [])
      if (!isFromDesign || callee.origin.role !== "testbench") found.add(callee);
  };

  for (const part of parts) {
    const isInside = new Uint8Array(part.tokens.length);
    for (const each of procedures) if (each.part === part) isInside.fill(1, each.start, each.statements[0]?.last);
    let declaring = "";
    part.tokens.forEach(({ text }, at) => {
      if (/^(;|function|parameter|localparam)$/.test(text)) declaring = text;
      if (/param/.test(declaring) || (!isInside[at] && declaring !== "function")) noteCall(part, at);
    });
  }
  for (const { part, start, statements } of found)
    for (let at = start; at < (statements[0]?.last ?? 0); at++) noteCall(part, at);
  return found;
}
