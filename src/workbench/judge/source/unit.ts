import type { Place } from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import type { Token } from "./lexer.ts";

export type SourceRole = "library" | "design" | "testbench" | "assertions";

/** Where a line of preprocessed text came from. */
export interface LineOrigin {
  file: string;
  line: number;
  role: SourceRole;
  /** It is in an editable file, or in one that an editable file includes. */
  editable: boolean;
  /** It is in a protected file, whoever included that. */
  protectedText: boolean;
}

/** One listed file after preprocessing: no macros, no includes, no `line. */
export interface Part {
  /** The name that simulators see, which tells their messages from what the sources print. */
  name: string;
  text: string;
  /** One for each line. */
  origins: LineOrigin[];
  /** Without comments. */
  tokens: Token[];
}

/** All that a simulator compiles. The guard reads this same text, so no macro can hide anything from it. */
export interface Unit {
  parts: Part[];
  /** The lines of a file as the user wrote it. */
  linesOf(file: string): string[];
}

/** A change to a part. It adds no line, so that the origins stay true. */
export interface Edit {
  part: Part;
  start: number;
  end: number;
  text: string;
  /** It belongs to what follows, so it comes after other insertions at the same offset. */
  isPrefix?: boolean;
}

export const partName = (index: number): string => `airlab_part${index}.sv`;
/** A place in a part, as simulators print it: the part's name, line and perhaps column. */
export const PART_PLACE = /(?:[\w./-]*\/)?(airlab_part\d+\.sv):(\d+)(?::(\d+))?/;

const NOWHERE: LineOrigin = { file: "", line: 0, role: "design", editable: true, protectedText: false };
export const originOf = (part: Part, token: Token): LineOrigin => part.origins[token.line - 1] ?? NOWHERE;

/**
 * Text that may not end the run or print its result. That is all editable text, unless the agent is to write the
 * whole testbench: then nothing else could.
 */
export function isGuest({ editable, role }: LineOrigin, task: Task): boolean {
  return editable && !(role === "testbench" && task.testbench.every((file) => task.edit.includes(file)));
}

export function originAt(unit: Unit, name: string, line: number): LineOrigin | undefined {
  return unit.parts.find((part) => part.name === name)?.origins[line - 1];
}

/** The user's file, line and column of a token. Comments and macros shift columns, so look for the token's text. */
export function placeOf(unit: Unit, part: Part, token: Token): Place {
  const { file, line } = originOf(part, token);
  const source = unit.linesOf(file)[line - 1] ?? "";
  const offset = token.start - part.text.lastIndexOf("\n", token.start) - 1;
  const nearest = [source.indexOf(token.text, offset), source.lastIndexOf(token.text), source.search(/`|$/)];
  const column = nearest.find((at) => at >= 0 && at < source.length);
  return { file, line, column: column === undefined ? undefined : column + 1 };
}

/** The user's place for one that a simulator printed. With no column, `likely` says which token is meant. */
export function placeIn(unit: Unit, text: string, likely?: RegExp): Place {
  const [, name, line, column] = PART_PLACE.exec(text) ?? [];
  const part = unit.parts.find((candidate) => candidate.name === name);
  const origin = part?.origins[Number(line) - 1] ?? part?.origins.at(-1);
  if (!part || !origin) return {};
  const tokens = tokensOnLine(part, Number(line));
  const lineStart = part.text.lastIndexOf("\n", tokens[0]?.start) + 1;
  const token = column
    ? tokens.find(({ end }) => Buffer.byteLength(part.text.slice(lineStart, end)) >= Number(column))
    : (tokens.find((candidate) => likely?.test(candidate.text)) ?? tokens[0]);
  return token ? placeOf(unit, part, token) : { file: origin.file, line: origin.line };
}

function tokensOnLine({ tokens }: Part, line: number): Token[] {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((tokens[middle]?.line ?? 0) < line) low = middle + 1;
    else high = middle;
  }
  return tokens.slice(low, low + 1000).filter((token) => token.line === line);
}

/** Puts the user's file names in place of the parts' names. */
export function withUserPlaces(unit: Unit, text: string): string {
  if (!text.includes("airlab_part")) return text;
  return text.replace(new RegExp(PART_PLACE, "g"), (found, name, line) => {
    const origin = originAt(unit, name, Number(line));
    return origin ? `${origin.file}:${origin.line}` : found;
  });
}

/** The text of each part, by name, after the edits. An edit inside text that another one replaces is dropped. */
export function applyEdits(unit: Unit, edits: Edit[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const part of unit.parts) {
    let [text, done] = ["", 0];
    const own = edits
      .filter((edit) => edit.part === part)
      .sort((a, b) => a.start - b.start || a.end - b.end || Number(a.isPrefix ?? 0) - Number(b.isPrefix ?? 0));
    for (const edit of own) {
      if (edit.start < done) continue;
      text +=
        part.text.slice(done, edit.start) + edit.text + part.text.slice(edit.start, edit.end).replace(/[^\n]/g, "");
      done = edit.end;
    }
    texts.set(part.name, text + part.text.slice(done));
  }
  return texts;
}
