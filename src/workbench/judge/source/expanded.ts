import type { Task } from "../../../shared/task/schema.ts";
import { type Token, tokenize } from "./lexer.ts";
import { applyEdits, type Edit, type LineOrigin, type Part, partName, type SourceRole, type Unit } from "./unit.ts";

/**
 * Each staged file is wrapped in fences that hold a random word. Who owns a line is read from them, never from
 * `line directives, which any source can write.
 */
export function fenced(text: string, word: string, index: number): string {
  return `${word}_in_${index} ${text}\n\n${word}_out_${index}\n`;
}

export interface Fences {
  word: string;
  /** The staged files, by the index in their fences. */
  files: string[];
  /** The user's name for a path that the preprocessor printed. */
  nameOf(path: string): string;
}

export interface Expanded {
  parts: Part[];
  /** A file that did not end where it should have, or that an editable file had no right to include. */
  broken?: { file: string; why: "unbalanced" | "included" };
}

// Other comments for Verilator can turn off checks or timing, even in the files that follow.
const HARMLESS = /^\/\*verilator lint_(off|on) (WIDTH\w*|UNUSED\w*|UNOPT\w*|CASE\w*|LATCH|\w*RANGE|PIN\w+)\s*\*\/$/;

/** Turns the output of `verilator -E` into parts. */
export function readExpanded(output: string, task: Task, fences: Fences): Expanded {
  const roles = new Map<string, SourceRole>();
  for (const role of ["design", "testbench", "assertions"] as const)
    for (const file of task[role]) roles.set(file, role);
  const editable = new Set(task.edit);
  const drafts: { lines: string[]; origins: LineOrigin[] }[] = [{ lines: [], origins: [] }];
  const entry = new RegExp(`^\\s*${fences.word}_(in|out)_(\\d+) ?`);
  const open: string[] = [];
  let [file, line] = ["", 1];
  let broken: Expanded["broken"];

  for (let text of output.split("\n")) {
    const directive = /^\s*`line (\d+) "(.*)" [012]$/.exec(text);
    if (directive) {
      [file, line] = [fences.nameOf(unescaped(directive[2] ?? "")), Number(directive[1])];
      continue;
    }
    const [fence, side, index] = entry.exec(text) ?? [];
    if (fence) {
      const name = fences.files[Number(index)] ?? "";
      text = text.slice(fence.length);
      if (side === "out") {
        if (open.at(-1) !== name || text.trim()) broken ??= { file: open.at(-1) ?? name, why: "unbalanced" };
        open.pop();
        line++;
        continue;
      }
      const includer = open.find((outer) => editable.has(outer) && roles.get(outer) !== "testbench");
      if (includer && roles.get(name) === "testbench") broken ??= { file: includer, why: "included" };
      if (open.length === 0) drafts.push({ lines: [], origins: [] });
      open.push(name);
    }
    if (text.includes(fences.word)) broken ??= { file: open.at(-1) ?? file, why: "unbalanced" };
    if (text.trim()) {
      const owners = [...open, file];
      const role = open.map((name) => roles.get(name)).find((found) => found && found !== "testbench");
      drafts.at(-1)?.lines.push(text);
      drafts.at(-1)?.origins.push({
        file,
        line,
        role: role ?? (open.length > 0 ? "testbench" : "library"),
        editable: owners.some((name) => editable.has(name)),
        protectedText: !owners.slice(-2).some((name) => editable.has(name)),
      });
    }
    line++;
  }
  if (open.length > 0) broken ??= { file: open.at(-1) ?? "", why: "unbalanced" };
  return {
    parts: drafts.map(({ lines, origins }, index) => partOf(partName(index), `${lines.join("\n")}\n`, origins)),
    broken,
  };
}

/** The unit after edits that are to count as its sources' own text. */
export function withEdits(unit: Unit, edits: Edit[]): Unit {
  const texts = applyEdits(unit, edits);
  const edited = new Set(edits.map(({ part }) => part));
  return {
    ...unit,
    parts: unit.parts.map((part) =>
      edited.has(part) ? partOf(part.name, texts.get(part.name) ?? "", part.origins) : part,
    ),
  };
}

export function partOf(name: string, given: string, origins: LineOrigin[]): Part {
  const read = tokenize(given);
  const raw = inPlainForms(given, read);
  const all = raw === given ? read : tokenize(raw);
  let [text, done] = ["", 0];
  for (const token of all) {
    if (token.kind !== "comment" || !origins[token.line - 1]?.editable || HARMLESS.test(token.text)) continue;
    text += raw.slice(done, token.start) + token.text.replace(/[^\n]/g, " ");
    done = token.end;
  }
  return { name, text: text + raw.slice(done), origins, tokens: all.filter(({ kind }) => kind !== "comment") };
}

/**
 * Legal forms on whose ends simulators disagree, written so that they cannot: a string over several lines, and a
 * delay that runs into a name. Every other token stays on its line.
 */
function inPlainForms(text: string, tokens: Token[]): string {
  let [made, done] = ["", 0];
  tokens.forEach(({ kind, text: own, start, end }, at) => {
    const next = tokens[at + 1];
    const isJoined = /^\d+$/.test(own) && next?.kind === "word" && next.start === end && tokens[at - 1]?.text === "#";
    if (!isJoined && !(kind === "string" && /^"""|\n/.test(own))) return;
    made += text.slice(done, start) + (isJoined ? `${own} ` : plainString(own));
    done = end;
  });
  return made + text.slice(done);
}

function plainString(literal: string): string {
  const quotes = literal.startsWith('"""') ? 3 : 1;
  const plain: Record<string, string> = { "\\\n": "", "\n": "\\n", '"': '\\"' };
  const content = literal.slice(quotes, -quotes).replace(/\\[\s\S]?|["\n]/g, (found) => plain[found] ?? found);
  return `"${content}"${literal.replace(/[^\n]/g, "")}`;
}

/** Verilator writes the bytes of a path that are not ASCII in octal. */
function unescaped(path: string): string {
  const bytes = path.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : code,
  );
  return Buffer.from(bytes, "latin1").toString();
}
