import { addTo } from "./lists.ts";
import type { Part, Unit } from "./unit.ts";

interface Definition {
  name: string;
  mentions: Set<string>;
}

const OPENS = /^(module|macromodule|interface|program|checker)$/;

/**
 * Whether a token is in use: outside every module, or in one that the top names, directly or not. It goes by names
 * alone, so it errs on the side of yes.
 */
export function usage({ parts }: Unit, top: string): (part: Part, at: number) => boolean {
  const outside: Definition = { name: "", mentions: new Set([top]) };
  const byName = new Map<string, Definition[]>();
  const owners = new Map<Part, Definition[]>();

  for (const part of parts) {
    const text = (at: number): string => part.tokens[at]?.text ?? "";
    let [current, closer] = [outside, ""];
    const ownerOf = (at: number): Definition => {
      const isType = text(at - 1) === "virtual" || text(at - 1) === "extern" || text(at + 1) === "class";
      if (current === outside && OPENS.test(text(at)) && !isType) {
        current = { name: text(/^(automatic|static)$/.test(text(at + 1)) ? at + 2 : at + 1), mentions: new Set() };
        closer = `end${text(at).replace("macro", "")}`;
        addTo(byName, current.name, current);
      }
      const owner = current;
      const isEndLabel = text(at - 1) === ":" && text(at - 2) === closer;
      if (text(at) === closer) current = outside;
      else if (part.tokens[at]?.kind === "word" && !isEndLabel) owner.mentions.add(text(at));
      return owner;
    };
    owners.set(
      part,
      part.tokens.map((_, at) => ownerOf(at)),
    );
  }

  const used = new Set([outside]);
  for (const { mentions } of used)
    for (const name of mentions) for (const found of byName.get(name) ?? []) used.add(found);
  return (part, at) => used.has(owners.get(part)?.[at] ?? outside);
}
