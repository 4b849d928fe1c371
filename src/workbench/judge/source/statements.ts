import type { Token } from "./lexer.ts";
import { closerOf, nextOutside, statementEnd } from "./syntax.ts";
import { type LineOrigin, originOf, type Part } from "./unit.ts";

/** A procedural statement. The numbers are indexes into its part's tokens. */
export interface Statement {
  kind: "block" | "fork" | "if" | "assert" | "case" | "loop" | "wait" | "simple";
  procedure: Procedure;
  parent?: Statement;
  /** Its place among its parent's children. */
  position: number;
  children: Statement[];
  /** It is the `else` of its parent. */
  isElse: boolean;
  /** Its first token after any label. */
  keyword: Token;
  /** The whole of a simple statement, without its semicolon, or else the condition, selector or event. */
  own: Token[];
  first: number;
  last: number;
  /** The brackets round `own`. */
  brackets?: [number, number];
}

export interface Procedure {
  kind: "initial" | "always" | "final" | "routine";
  /** Of a task or function. */
  name?: string;
  part: Part;
  origin: LineOrigin;
  /** Its keyword. */
  start: number;
  /** Parents before their children, so the first holds all the others. */
  statements: Statement[];
}

const MAX_NESTING = 30;
const PROCESS = /^(always(_comb|_ff|_latch)?|initial|final)$/;
const ROUTINE = /^(end)?(task|function)$/;
const CLOSER = /^(end|join(_any|_none)?|endcase|endtask|endfunction|endmodule)$/;

/** The processes, tasks and functions of a part that a simulator has accepted. */
export function proceduresOf(part: Part): Procedure[] {
  const { tokens } = part;
  const found: Procedure[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at];
    if (token?.kind !== "word") continue;
    const isRoutine = token.text === "task" || token.text === "function";
    const isQualifier = /^(assert|assume|cover|:)$/.test(tokens[at - 1]?.text ?? "");
    if (isRoutine ? !hasBody(tokens, at) : !PROCESS.test(token.text) || isQualifier) continue;
    const kind = isRoutine ? "routine" : (token.text.replace(/_.*/, "") as Procedure["kind"]);
    const procedure: Procedure = { kind, part, origin: originOf(part, token), start: at, statements: [] };
    const reader = new StatementReader(procedure);
    at = Math.max(at, (isRoutine ? reader.readRoutine(at) : reader.read(at + 1)).last);
    found.push(procedure);
  }
  return found;
}

function hasBody(tokens: Token[], keyword: number): boolean {
  let at = keyword + 1;
  while (at < tokens.length && !ROUTINE.test(tokens[at]?.text ?? "")) at++;
  return tokens[at]?.text.startsWith("end") === true;
}

class StatementReader {
  private readonly tokens: Token[];

  constructor(private readonly procedure: Procedure) {
    this.tokens = procedure.part.tokens;
  }

  readRoutine(keyword: number): Statement {
    const headEnd = nextOutside(this.tokens, keyword, ";");
    let name = headEnd - 1;
    for (let at = keyword; at < headEnd; at++) {
      if (this.text(at) === "(") name = at - 1;
      if (/^[([]$/.test(this.text(at))) at = closerOf(this.tokens, at);
    }
    this.procedure.name = this.text(name);
    const body = this.begin(keyword, keyword);
    return this.end(body, "block", this.readUntilCloser(body, headEnd + 1));
  }

  /** A link of a chain of `else if` leaves its `else` to the caller. */
  read(first: number, parent?: Statement, isLink = false): Statement {
    const { tokens } = this;
    let at = first;
    if (tokens[at]?.kind === "word" && this.text(at + 1) === ":" && !/^(begin|fork)$/.test(this.text(at))) at += 2;
    if (/^(unique0?|priority)$/.test(this.text(at))) at++;
    const word = this.text(at);
    const made = this.begin(first, at, parent);
    const body = (from: number): number => this.read(from, made).last;

    if (word === "begin" || word === "fork") {
      const closer = this.readUntilCloser(made, this.text(at + 1) === ":" ? at + 3 : at + 1);
      made.own = tokens.slice(closer, closer + 1);
      return this.end(made, word === "fork" ? "fork" : "block", this.text(closer + 1) === ":" ? closer + 2 : closer);
    }
    if (/^(if|assert|assume|cover|expect)$/.test(word)) {
      const after = this.readHead(made, at);
      let last = this.text(after) === "else" ? after - 1 : body(after);
      // The `else` after "assert (x);" belongs to an `if` round it.
      let takesElse = !isLink && (word === "if" || this.text(after) !== ";");
      while (takesElse && this.text(last + 1) === "else") {
        // The rest of a long chain becomes siblings, so that nothing has to recurse as deep as it is long.
        takesElse = this.text(last + 2) === "if" && lineage(made).length > MAX_NESTING;
        const otherwise = this.read(last + 2, made, takesElse);
        otherwise.isElse = true;
        last = otherwise.last;
      }
      return this.end(made, word === "if" ? "if" : word === "cover" ? "case" : "assert", last);
    }
    if (/^(case[xz]?|randcase)$/.test(word)) {
      let item = word === "randcase" ? at + 1 : this.readHead(made, at);
      while (item < tokens.length && !CLOSER.test(this.text(item))) {
        const isBareDefault = this.text(item) === "default" && this.text(item + 1) !== ":";
        item = Math.max(item, body(isBareDefault ? item + 1 : nextOutside(tokens, item, ":") + 1)) + 1;
      }
      return this.end(made, "case", item);
    }
    if (word === "forever") return this.end(made, "loop", body(at + 1));
    if (/^(for|foreach|while|repeat)$/.test(word)) return this.end(made, "loop", body(this.readHead(made, at)));
    if (word === "do") return this.end(made, "loop", this.readHead(made, body(at + 1) + 1));
    if (/^(@|##?|wait)$/.test(word) && this.text(at + 1) === "(")
      return this.end(made, "wait", body(this.readHead(made, at)));
    if (/^(@|##?)$/.test(word)) {
      let last = at + 1;
      while (/^(\.|::)$/.test(this.text(last + 1))) last += 2;
      made.own = tokens.slice(at + 1, last + 1);
      return this.end(made, "wait", body(last + 1));
    }
    const last = word === "randsequence" ? statementEnd(tokens, at) : nextOutside(tokens, at, ";");
    made.own = tokens.slice(at, last);
    return this.end(made, "simple", last);
  }

  private readUntilCloser(parent: Statement, from: number): number {
    let at = from;
    while (at < this.tokens.length && !CLOSER.test(this.text(at))) at = Math.max(at, this.read(at, parent).last) + 1;
    return at;
  }

  /** Takes the next brackets as the statement's own. Returns what follows them. */
  private readHead(made: Statement, keyword: number): number {
    const open = [1, 2, 3].map((offset) => keyword + offset).find((at) => this.text(at) === "(");
    if (open === undefined) return keyword + 1;
    const close = closerOf(this.tokens, open);
    made.own = this.tokens.slice(open + 1, close);
    made.brackets = [open, close];
    return close + 1;
  }

  private begin(first: number, at: number, parent?: Statement): Statement {
    const { procedure } = this;
    const keyword = this.tokens[Math.min(at, this.tokens.length - 1)] as Token;
    const made: Statement = {
      ...{ kind: "simple", procedure, parent, position: parent?.children.length ?? 0 },
      ...{ children: [], isElse: false, keyword, own: [], first, last: first },
    };
    parent?.children.push(made);
    procedure.statements.push(made);
    return made;
  }

  private end(made: Statement, kind: Statement["kind"], last: number): Statement {
    return Object.assign(made, { kind, last: Math.max(made.first, last) });
  }

  private text(at: number): string {
    return this.tokens[at]?.text ?? "";
  }
}

/** The statement, and those round it, innermost first. */
export function lineage(statement: Statement): Statement[] {
  const all = [statement];
  for (const each of all) if (each.parent) all.push(each.parent);
  return all;
}

/** The statement, and all within it. */
export function descendants(statement: Statement): Statement[] {
  const all = [statement];
  for (const each of all) for (const child of each.children) all.push(child);
  return all;
}

/** It declares a name, so no block may be put round it. */
export function isDeclaration({ kind, own }: Statement): boolean {
  if (kind !== "simple" || /^(return|force|release|disable|(de)?assign|wait)$/.test(own[0]?.text ?? "")) return false;
  // A type is followed by a name, where a call or an assignment has an operator or its brackets.
  let at = 1;
  while (/^(\.|::|#|\[)$/.test(own[at]?.text ?? "")) {
    const open = own[at]?.text === "#" ? at + 1 : at;
    at = /^[([]$/.test(own[open]?.text ?? "") ? closerOf(own, open) + 1 : at + 2;
  }
  return own[0]?.kind === "word" && own[at]?.kind === "word";
}
