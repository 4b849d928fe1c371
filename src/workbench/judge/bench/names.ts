import { isRestricted } from "../rules/restricted.ts";
import type { Token } from "../source/lexer.ts";
import { addTo } from "../source/lists.ts";
import type { Procedure, Statement } from "../source/statements.ts";
import { closerOf, nextOutside } from "../source/syntax.ts";
import { originOf, type Part, type Unit } from "../source/unit.ts";

export interface Assignment {
  statement: Statement;
  /** The last name of the target, as `errors` is of `stats.errors[1]`. */
  name: string;
  value: Token[];
  /** It adds to what the target held. */
  adds: boolean;
}

/** The words of a name: `numErrors` and `num_errors` have "num" and "errors". */
export const partsOf = (name: string): string[] =>
  name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((part) => part.toLowerCase());

const has = (words: RegExp) => (name: string) => partsOf(name).some((part) => words.test(part));
export const soundsBad = has(/err(or)?s?(cnt|count)?$|^n?fail|^mis+match|^(bad|wrong|incorrect|timeouts?|fatal|ng)$/);
export const soundsGood = has(/^(pass(e[ds])?|ok(ay)?|good|correct|success(ful)?|match(e[ds])?|equal)$/);
export const soundsDone = has(/^(done|finish(ed)?|completed?|end(ed)?|eo[ft]|last|halt(ed)?)$/);
export const soundsLikeTime = has(/^(cyc(les?)?|(real|s)?time[r]?|ticks?|watchdog|wd(og|t)?|clocks|clks)$/);
export const soundsLikeClock = has(/(clk|clock|rst|reset)[nib]?$|^(clk|p?ck|cb)/);

const NOT_DATA = /^(posedge|negedge|edge|or|iff|null|inside|this|super|void)$/;
/** What is in their brackets is settled before the run. */
const SETTLED = /^(\$(bits|size|left|right|low|high|(test|value)\$plusargs)|uvm_report_enabled)$/;
const OPENS_FILE = /^(\$(fopen|cast|ferror)|randomize|uvm_config_db|uvm_resource_db)$/;
const READS_FILE = /^\$(feof|[fs]scanf|fgets|fgetc|fread)$/;
const READS_ONLY =
  /^(if|while|wait|assert|assume|case[xz]?|for|repeat|return|\W+|\$(?!.*(scanf|plusargs|read|cast)).*)$/;

export function assignmentOf(statement: Statement): Assignment | undefined {
  if (statement.kind !== "simple") return undefined;
  const { own } = statement;
  const text = (at: number): string => own[at]?.text ?? "";
  const isPrefixed = /^(\+\+|--)$/.test(text(0));
  // A queue of failures is a count of them.
  if (/^push_(back|front)$/.test(text(2)) && soundsBad(text(0)))
    return { statement, name: text(0), value: [], adds: true };
  let [name, at] = [text(isPrefixed ? 1 : 0), isPrefixed ? 2 : 1];
  if (name === "{") at = closerOf(own, 0) + 1;
  while (/^(\.|::|\[)$/.test(text(at)))
    [name, at] = text(at) === "[" ? [name, closerOf(own, at) + 1] : [text(at + 1), at + 2];
  if (!isPrefixed && !/^(<?=|[-+|&^]=|\+\+|--)$/.test(text(at))) return undefined;
  const value = own.slice(at + 1);
  const isSum = value.some((token) => token.text === name) && value.some((token) => token.text === "+");
  return { statement, name, value, adds: isPrefixed || /^\+/.test(text(at)) || isSum };
}

/**
 * What the sources show of each name. Names are taken to mean the same in every scope, so the names that an agent
 * chooses for a design are left out: it could make a signal of the testbench look like a constant.
 */
export class Names {
  /** The testbench's assignments, by target. */
  readonly writes = new Map<string, Assignment[]>();
  /** Protected code adds to them. */
  readonly counters = new Set<string>();
  readonly #constants = new Set<string>();
  readonly #variables = new Set<string>();
  readonly #integers = new Set<string>();
  /** They may get a value that `writes` does not show: through a port, an argument or a declaration. */
  readonly #driven = new Set<string>();
  readonly #fromFiles = new Map<string, "setup" | "input">();

  constructor(unit: Unit, procedures: Procedure[]) {
    const targets = new Set<Token>();
    for (const { statements, origin } of procedures) {
      for (const assignment of statements.flatMap((statement) => assignmentOf(statement) ?? [])) {
        const { name, adds, value, statement } = assignment;
        if (adds && (!origin.editable || origin.role === "testbench")) this.counters.add(name);
        if (origin.role !== "testbench") continue;
        addTo(this.writes, name, assignment);
        for (const token of statement.own.slice(0, statement.own.length - value.length)) targets.add(token);
      }
    }
    for (const part of unit.parts) this.#readDeclarations(part, targets);
    for (const name of this.#variables) this.#constants.delete(name);
  }

  /** The names in an expression whose values can change during a run. */
  dataIn(tokens: Token[]): string[] {
    // The test that UVM 2020.3 puts in each of its macros, in place of uvm_report_enabled.
    if (tokens.some(({ text }) => text === "get_report_verbosity_level")) return [];
    const found: string[] = [];
    for (let at = 0; at < tokens.length; at++) {
      const { kind, text } = tokens[at] as Token;
      const next = tokens[at + 1]?.text ?? "";
      if (SETTLED.test(text) && next === "(") at = closerOf(tokens, at + 1);
      else if (/^\$(s?time|realtime|u?random\w*|feof)$/.test(text)) found.push(text);
      else if (kind === "word" && !/^(\.|::|')$/.test(next) && !NOT_DATA.test(text) && !this.#constants.has(text))
        found.push(text);
    }
    return found;
  }

  /** A variable in which the testbench keeps score, and whose every change is among `writes`. */
  isScore(name: string): boolean {
    return (
      this.isOwn(name) && (this.writes.has(name) || this.#integers.has(name)) && (soundsBad(name) || soundsGood(name))
    );
  }

  /** Only the testbench's own statements change it. */
  isOwn(name: string): boolean {
    return !this.#driven.has(name);
  }

  /** The expression is about the testbench's own affairs: a file that must open, or the end of one that it reads. */
  errandOf(tokens: Token[]): "setup" | "input" | undefined {
    if (tokens.some(({ text }) => OPENS_FILE.test(text))) return "setup";
    if (tokens.some(({ text }) => READS_FILE.test(text))) return "input";
    const data = this.dataIn(tokens);
    return data.every((name) => this.#fromFiles.has(name)) ? this.#fromFiles.get(data[0] ?? "") : undefined;
  }

  #readDeclarations(part: Part, targets: Set<Token>): void {
    const { tokens } = part;
    const text = (at: number): string => tokens[at]?.text ?? "";
    const callees: string[] = [];
    let declaring = "";
    tokens.forEach((token, at) => {
      if (token.text === "(") callees.push(text(at - 1));
      else if (token.text === ")") callees.pop();
      if (token.text === ";" || token.text === ")")
        declaring = declaring === "parameter" && callees.length > 0 ? declaring : "";
      const origin = originOf(part, token);
      if (token.kind !== "word" || isRestricted(origin)) return;
      if (/^(parameter|localparam|genvar)$/.test(token.text)) declaring = "parameter";
      else if (/^(input|output|inout|ref|wire|assign)$/.test(token.text)) declaring = "driven";
      else if (/^(int|integer|longint)$/.test(token.text)) declaring ||= "integer";
      else if (/^(reg|logic|bit)$/.test(token.text)) declaring ||= "variable";

      const isSet = text(at + 1) === "=";
      if (declaring === "parameter" && isSet) this.#constants.add(token.text);
      const followsType =
        tokens[at - 1]?.kind === "word" || text(at - 1) === "]" || (text(at - 1) === "," && declaring !== "");
      if (declaring !== "parameter" && followsType && /^[,;=]$/.test(text(at + 1))) this.#variables.add(token.text);
      if (declaring === "integer") this.#integers.add(token.text);
      const value = isSet && declaring !== "parameter" ? tokens.slice(at + 2, Math.min(at + 8, tokens.length)) : [];
      const call = value.slice(0, nextOutside(value, 0, ";") + 1);
      if (call.some((each) => OPENS_FILE.test(each.text))) this.#fromFiles.set(token.text, "setup");
      if (READS_FILE.test(text(at + 2)) && isSet) this.#fromFiles.set(token.text, "input");

      const isComputed = isSet && !targets.has(token) && tokens[at + 2]?.kind !== "number";
      const isArgument = !READS_ONLY.test(callees.at(-1) ?? "if") || text(at + 1) === "(";
      const isPort = text(at - 1) === "." && /^[(,]$/.test(text(at - 2));
      if (
        declaring === "driven" ||
        isComputed ||
        isArgument ||
        isPort ||
        (origin.role !== "testbench" && !this.writes.has(token.text))
      )
        this.#driven.add(token.text);
    });
  }
}
