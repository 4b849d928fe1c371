/** A module, package, interface, program or checker, and its place in a text. */
export interface CodeUnit {
  name: string;
  start: number;
  /** Absent if the text ends first. */
  end?: number;
}

const TOKEN =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"?|\b(module|package|interface|program|checker)\s+(?:(?:automatic|static)\s+)?([A-Za-z_][\w$]*)(?=\s*(?:[#(;]|\/[/*]|import\b))|\bend(module|package|interface|program|checker)\b(?:[ \t]*:[ \t]*[\w$]+)?/g;

/** Enough of the language to tell which file a model's code belongs to. The judge reads it properly. */
export function unitsIn(text: string): CodeUnit[] {
  const units: CodeUnit[] = [];
  let open: string | undefined;
  for (const { 0: whole, 1: kind, 2: name = "", 3: ended, index } of text.matchAll(TOKEN)) {
    if (kind && !open) {
      open = kind;
      units.push({ name, start: index });
    } else if (ended && ended === open) {
      open = undefined;
      Object.assign(units.at(-1) ?? {}, { end: index + whole.length });
    }
  }
  return units;
}

/** `text` with each of the units replaced by what `replacement` gives. They are in the text's order. */
export function replaceUnits(text: string, units: CodeUnit[], replacement: (unit: CodeUnit) => string): string {
  let at = 0;
  let result = "";
  for (const unit of units) {
    result += text.slice(at, unit.start) + replacement(unit);
    at = unit.end ?? text.length;
  }
  return result + text.slice(at);
}
