import { closest, distance } from "fastest-levenshtein";

/** A remedy for a name that is not one of `known`: the nearest one, or else the whole list. */
export function suggest(typed: string, known: readonly string[]): string {
  if (known.length === 0) return "Remove it.";
  const word = typed.toLowerCase().slice(0, 100);
  const nearest = known.find((name) => word.startsWith(name) && name.length > 3) ?? closest(word, known);
  const isNear = word.startsWith(nearest) || distance(word, nearest) <= Math.max(2, word.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : `Use one of: ${known.join(", ")}.`;
}
