import type { Task } from "../../../shared/task/schema.ts";
import { partOf } from "./expanded.ts";
import { usage } from "./in-use.ts";
import { originOf, type Part, type Unit } from "./unit.ts";

/** The unit without the files that -y found for a name which, once macros are expanded, nothing uses. */
export function withoutUnusedFinds(unit: Unit, { onDemand, top }: Task): Unit {
  if (onDemand.length === 0) return unit;
  const found = new Set(onDemand);
  const isUsed = usage(unit, top);
  const isIdle = (part: Part): boolean => {
    const heads = part.tokens.flatMap((token, at) =>
      /^((macro)?module|interface)$/.test(token.text) ? { token, at } : [],
    );
    return (
      heads.length > 0 && heads.every(({ token, at }) => found.has(originOf(part, token).file) && !isUsed(part, at))
    );
  };
  return { ...unit, parts: unit.parts.map((part) => (isIdle(part) ? partOf(part.name, "\n", []) : part)) };
}
