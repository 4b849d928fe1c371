import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { Token } from "../source/lexer.ts";
import { originOf, type Part, placeOf, type Unit } from "../source/unit.ts";
import { isRestricted, UNLESS_OWN } from "./restricted.ts";

/**
 * References into the testbench, found by name alone: in a defparam, which leaves no trace in Verilator's tree, and
 * everywhere if there is no tree. It errs on the side of refusing, but for a path that starts with one of `own`.
 */
export function reachByName(unit: Unit, hasTree: boolean, own = new Set<Token>()): Diagnostic[] {
  const names = (): Record<"words" | "modules" | "routines" | "instances", Set<string>> => ({
    words: new Set(),
    modules: new Set(),
    routines: new Set(),
    instances: new Set(),
  });
  const [theirs, ours] = [names(), names()];
  for (const part of unit.parts) {
    let inRoutineHead = false;
    part.tokens.forEach((token, at) => {
      const [before, after = ""] = [part.tokens[at - 1]?.text, part.tokens[at + 1]?.text];
      const side = originOf(part, token).role === "testbench" ? theirs : ours;
      if (token.kind !== "word" || before === ".") return;
      side.words.add(token.text);
      if (before === "module") side.modules.add(token.text);
      if (/^[([]$/.test(after)) side.instances.add(token.text);
      if (inRoutineHead && /^[(;]$/.test(after)) side.routines.add(token.text);
      inRoutineHead = /^(task|function)$/.test(token.text) || (inRoutineHead && !/^[(;]$/.test(after));
    });
  }

  return unit.parts.flatMap((part) => {
    let inDefparam = false;
    return part.tokens.flatMap((token, at) => {
      const { text } = token;
      const [before, after] = [part.tokens[at - 1]?.text, part.tokens[at + 1]?.text];
      if (text === "defparam" || text === ";") inDefparam = text === "defparam";
      if ((hasTree && !inDefparam) || before === "." || !isRestricted(originOf(part, token))) return [];
      const isPath = after === "." || (before === "disable" && text !== "iff" && text !== "fork");
      const isForeign =
        text === "$root" ||
        theirs.modules.has(text) ||
        (!hasTree && theirs.routines.has(text) && !ours.routines.has(text)) ||
        (isPath && theirs.words.has(text) && !own.has(token) && !(hasTree && ours.instances.has(text)));
      if (!isForeign) return [];
      const message = `An editable file may not refer to ${text}, which the testbench has.`;
      return [
        finding("forbidden-reach", message, {
          ...placeOf(unit, part, token),
          hint: `If it is the design's own, rename it. ${UNLESS_OWN}`,
        }),
      ];
    });
  });
}

/** The names that start a path in the text which may not reach out. */
export function pathHeads({ parts }: Unit): { part: Part; token: Token }[] {
  return parts.flatMap((part) =>
    part.tokens.flatMap((token, at, all) => {
      const isHead = token.kind === "word" && all[at + 1]?.text === "." && all[at - 1]?.text !== ".";
      return isHead && isRestricted(originOf(part, token)) ? { part, token } : [];
    }),
  );
}
