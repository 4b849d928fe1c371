import type { Diagnostic } from "../../../shared/check/result.ts";
import { addTo } from "../source/lists.ts";
import { originOf, type Part, type Unit } from "../source/unit.ts";

/**
 * An implicit net is legal. But in a design, one that joins nothing is a misspelt name, which leaves the real one
 * undriven: unless it takes an unwanted output of an instance, and no declared name is like it.
 */
export function isMisspelt(unit: Unit, { file, line, message, hint }: Diagnostic): boolean {
  const name = /'([^']+)'$/.exec(message)?.[1] ?? "";
  return unit.parts.some((part) => {
    const uses = usesIn(part).get(name) ?? [];
    const use = uses.find(({ origin }) => origin.file === file && origin.line === line);
    if (!use || !/^(design|assertions)$/.test(use.origin.role)) return false;
    return uses.filter(({ module }) => module === use.module).length < 2 && (hint !== undefined || !use.isInList);
  });
}

type Uses = Map<string, { origin: ReturnType<typeof originOf>; module: number; isInList: boolean }[]>;
/** A netlist may have thousands of implicit nets. */
const known = new WeakMap<Part, Uses>();

function usesIn(part: Part): Uses {
  const uses: Uses = known.get(part) ?? new Map();
  if (known.has(part)) return uses;
  let module = 0;
  part.tokens.forEach((token, at) => {
    const before = part.tokens[at - 1]?.text ?? "";
    if (token.text === "endmodule") module++;
    if (token.kind !== "word" || before === ".") return;
    const use = { origin: originOf(part, token), module, isInList: /^[(,]$/.test(before) };
    addTo(uses, token.text, use);
  });
  known.set(part, uses);
  return uses;
}
