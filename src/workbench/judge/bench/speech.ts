import type { Token } from "../source/lexer.ts";
import type { Statement } from "../source/statements.ts";
import { closerOf, nextOutside } from "../source/syntax.ts";
import type { PrintVoice } from "./failure-words.ts";
import { type Names, partsOf } from "./names.ts";

/** What a statement's strings could come to. */
export interface Wording extends Omit<PrintVoice, "when"> {
  /** The formats as they were typed, with their specifiers. */
  text: string;
  /** The strings that it chooses between, as they were typed. */
  options: string[];
  /** It prints a string that is made elsewhere. */
  isOpen: boolean;
  /** It has more specifiers than values. */
  isShort?: boolean;
  /** The arguments that decide whether it reports a failure. */
  deciders: Token[];
}

const PRINT = /^(\$f?(display|write|strobe|monitor)[bho]?|\$info|\$warning|uvm_report_info)$/;
const FORMATS = /^\$(sformatf?|psprintf|swrite)$/;
const SPECIFIER = /%[-\d.]*([a-zA-Z%])/g;

/** The name that a statement prints with, and the index of that among its own tokens. */
export function printIn({ kind, own }: Statement): number | undefined {
  const at = own
    .slice(0, 5)
    .findIndex(({ text }, index) => PRINT.test(text) && (index === 0 || /^(\.|::)$/.test(own[index - 1]?.text ?? "")));
  return kind === "simple" && at >= 0 ? at : undefined;
}

export function argumentsAt(tokens: Token[], name: number): Token[][] {
  if (tokens[name + 1]?.text !== "(") return [];
  const close = closerOf(tokens, name + 1);
  const found: Token[][] = [];
  for (let at = name + 2; at < close; ) {
    const end = Math.max(at, Math.min(close, nextOutside(tokens, at, ",")));
    found.push(tokens.slice(at, end));
    at = end + 1;
  }
  return found;
}

const contentOf = ({ text }: Token): string =>
  text
    .slice(1, -1)
    .replace(/\\(0?33|x1[bB]|e)\[[\d;]*m/g, "")
    .replace(/\\(.)/g, (_, char: string) => (char === "n" ? "\n" : char === "t" ? " " : char));

export function wordingOfText(text: string): Wording {
  return {
    text,
    format: text.toLowerCase(),
    choices: "",
    options: [],
    signals: [],
    counts: [],
    isOpen: false,
    deciders: [],
  };
}

/** Reads the strings of a print, or of any other simple statement, with the values that go into them. */
export function wordingOf(names: Names, statement: Statement): Wording {
  const { own } = statement;
  const made = wordingOfText("");
  const read = new Set<Token>();

  const readArguments = (all: Token[][]): void => {
    const queue = [...all];
    for (let argument = queue.shift(); argument; argument = queue.shift()) {
      const [first] = argument;
      if (argument.length !== 1 || first?.kind !== "string") {
        made.isOpen ||= first !== undefined && first.kind !== "number" && !/^\$(s?time|realtime)$/.test(first.text);
        // In `"errors: ", n` a value follows its label with no specifier.
        if (first && !FORMATS.test(first.text) && /[:= ]$/.test(made.text)) {
          label(names, made, made.text, "", argument);
          made.text += "%d";
        }
        continue;
      }
      read.add(first);
      const format = contentOf(first);
      made.text += format.replace(SPECIFIER, (specifier, letter: string, index: number) => {
        const value = /[%ml]/i.test(letter) ? undefined : (queue.shift() ?? []);
        made.isShort ||= value?.length === 0;
        if (value?.length === 1 && value[0]?.kind === "string") {
          read.add(value[0]);
          return contentOf(value[0]);
        }
        made.isOpen ||= /[sp]/i.test(letter);
        if (value) label(names, made, format.slice(0, index), format.slice(index + specifier.length), value);
        return specifier;
      });
    }
  };

  const print = printIn(statement);
  if (print !== undefined) {
    const all = argumentsAt(own, print);
    const name = own[print]?.text ?? "";
    readArguments(name.startsWith("$f") ? all.slice(1) : name.startsWith("uvm") ? all.slice(1, 2) : all);
  }
  own.forEach(({ text }, at) => {
    if (FORMATS.test(text)) readArguments(argumentsAt(own, at).slice(/f$/.test(text) ? 0 : 1));
  });
  own.forEach((token, at) => {
    if (token.kind !== "string" || read.has(token) || own[print ?? -1]?.text.startsWith("uvm")) return;
    if (/^[?:]$/.test(own[at - 1]?.text ?? "")) made.options.push(contentOf(token));
    else made.text += `\n${contentOf(token)}`;
  });
  // As in log(ERROR, "bad sum").
  const level = own.find(
    ({ text }, at) => /^(\w+_)?(ERR(OR)?|FATAL|FAIL)$/.test(text) && /^([(,]|::)$/.test(own[at - 1]?.text ?? ""),
  );
  if (level && print === undefined) made.text = `${level.text.replace(/.*_/, "")}:${made.text.replaceAll("\n", " ")}`;
  if (made.options.length > 0) made.deciders.push(...conditionsIn(own));
  made.text = made.text.replace(/%c\[[\d;]*m/g, "");
  return {
    ...made,
    format: made.text.toLowerCase(),
    choices: made.options.join("\n").toLowerCase(),
    hasEnum: own.some(({ text }, at) => text === "name" && own[at - 1]?.text === "."),
  };
}

/** The tokens before each "?", back to the start of its argument. */
function conditionsIn(tokens: Token[]): Token[] {
  return tokens.flatMap(({ text }, at) => {
    if (text !== "?") return [];
    const head = tokens.slice(0, at);
    return head.slice(head.findLastIndex((token) => /^(,|<?=)$/.test(token.text) || token.kind === "string") + 1);
  });
}

/** Notes whether the words beside a value name a signal or a count. */
function label(names: Names, made: Wording, before: string, after: string, value: Token[]): void {
  const [, word = "", sign = ""] = /(\w+)(?:\(s\))? *([:=]?) *(?:0x|'[hbd])?$/.exec(before.slice(-80)) ?? [];
  const next = /^(?: *\/ *\S+)? +(\w+)/.exec(after)?.[1] ?? "";
  const data = names.dataIn(value);
  const lower = word.toLowerCase();
  const isOwn = data.some((name) => names.counters.has(name) || isFlag(names, name));
  if (isOwn) made.counts.push(lower, next.toLowerCase());

  const stem = partsOf(word)
    .find((part) => /^(err|fail|mis|timeout)/.test(part))
    ?.slice(0, 3);
  const isNamesake = stem !== undefined && data.some((name) => name.toLowerCase().includes(stem));
  const isMany = /s$|count|cnt|ctr|total|num/.test(lower);
  const isPort = value.length === 1 && value[0]?.text === word && !names.writes.has(word) && !names.isScore(word);
  const isSignal = !isOwn && (isMany ? isPort && sign === "=" : isNamesake);
  if (isSignal || (data.length === 0 && sign !== "" && value[0]?.kind === "word")) made.signals.push(lower);
  else if (
    /err|fail|mis|timeout|fatal|violation|pass|correct|score|\bok|エラー|失敗|不一致/i.test(
      `${before.slice(-40)} ${after.slice(0, 40)}`,
    )
  )
    made.deciders.push(...value);
}

/** A score that a condition sets, as in `if (q !== want) fail = 1`. */
function isFlag(names: Names, name: string): boolean {
  const isDecided = ({ statement, value }: { statement: Statement; value: Token[] }): boolean =>
    /^(if|assert)$/.test(
      (statement.parent?.kind === "block" ? statement.parent.parent : statement.parent)?.kind ?? "",
    ) || value.some(({ text }) => /^(!==?|===?)$/.test(text) || names.counters.has(text));
  return names.isScore(name) && (names.writes.get(name) ?? []).some(isDecided);
}

/** The lines that a wording gives when every number is `number`, and every string is `string`. */
export function sampleLines({ text }: Wording, number: string, string = "_"): string[] {
  const filled = text.replace(SPECIFIER, (_, letter: string) =>
    letter === "%" ? "%" : /[spml]/i.test(letter) ? string : number,
  );
  return (text.includes("%s") || /%[-\d]+s/.test(text) || string === "_" ? filled : `${filled}${string}`).split("\n");
}
