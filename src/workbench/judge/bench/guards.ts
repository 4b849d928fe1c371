import type { Token } from "../source/lexer.ts";
import { lineage, type Statement } from "../source/statements.ts";
import { closerOf } from "../source/syntax.ts";
import { ENDS_THE_RUN } from "./flow.ts";
import { type Names, soundsBad, soundsDone, soundsGood, soundsLikeClock, soundsLikeTime } from "./names.ts";

/**
 * What it means that a branch was taken.
 *
 * failed: values differ, an assertion failed, or the score is bad. unmatched: the `else` of an equality. alarm: a signal
 * named like an error is set. good: the score is good, or the work is done. timer: enough time has passed. setup, input:
 * see `errandOf`; a reset is setup too. constant: it was settled before the run.
 */
export type Sense = "failed" | "unmatched" | "alarm" | "good" | "timer" | "setup" | "input" | "constant" | "unclear";

export interface Condition {
  /** The if, case or assertion. */
  statement: Statement;
  sense: Sense;
}

/** What a condition says when it is true. */
type Tone = "differs" | "equal" | "bad" | "alarm" | "good" | "done" | "none";
const OPPOSITE: Record<Tone, Tone> = {
  ...{ differs: "equal", equal: "differs", bad: "good", alarm: "none" },
  ...{ good: "bad", done: "alarm", none: "none" },
};
const LEAVES = new RegExp(`^(return|continue)$|${ENDS_THE_RUN.source}`);
const LOOK_BACK = 10;

export const isFailing = (sense?: Sense): boolean => sense === "failed" || sense === "unmatched" || sense === "alarm";

/** The conditions under which a statement runs within its procedure, innermost first. */
export function guardsOf(names: Names, statement: Statement): Condition[] {
  return lineage(statement).flatMap((child): Condition[] => {
    const { parent } = child;
    if (parent?.kind === "block") return earlyExit(names, parent, child);
    if (!parent || !/^(if|case|assert)$/.test(parent.kind)) return [];
    const sense = senseOf(names, parent, child.isElse);
    return [{ statement: parent, sense: sense === "unclear" && isLeftOver(child) ? "unmatched" : sense }];
  });
}

/** The `default` of a case whose other items only accept their values: they do nothing, or count or print a pass. */
function isLeftOver(item: Statement): boolean {
  const { parent, procedure, first } = item;
  const isDefault = procedure.part.tokens.slice(first - 2, first).some(({ text }) => text === "default");
  const accepts = ({ kind, own, children }: Statement): boolean =>
    kind === "block"
      ? children.every(accepts)
      : kind === "simple" && (own.length === 0 || own.some(({ text }) => soundsGood(text)));
  return isDefault && parent?.kind === "case" && parent.children.every((each) => each === item || accepts(each));
}

/** What directly follows "if (ok) return;" is its else. */
function earlyExit(names: Names, block: Statement, { position, kind }: Statement): Condition[] {
  const earlier = block.children.slice(Math.max(0, position - LOOK_BACK), position);
  const exit = earlier.findLast((each) => each.kind !== "simple");
  const [branch, otherwise] = exit?.children ?? [];
  if (kind !== "simple" || exit?.kind !== "if" || !branch || otherwise) return [];
  if (!LEAVES.test((branch.kind === "block" ? branch.children.at(-1) : branch)?.keyword.text ?? "")) return [];
  const sense = senseOf(names, exit, true);
  return isFailing(sense) ? [{ statement: exit, sense }] : [];
}

export function senseOf(names: Names, { kind, own }: Statement, isElse: boolean): Sense {
  const data = names.dataIn(own);
  const errand = names.errandOf(own);
  if (errand) return errand;
  if (data.length === 0) return "constant";
  if (kind === "assert") return isElse ? "failed" : "unclear";
  if (data.every(soundsLikeClock)) {
    const differs = own.some(({ text }) => (isElse ? /^===?$/ : /^!==?$/).test(text));
    return differs && data.some((name) => isMadeClock(names, name)) ? (isElse ? "unmatched" : "failed") : "setup";
  }
  if (kind === "case") return "unclear";
  const isLimit = !isElse && own.some(({ text }) => /^(>=?|===?)$/.test(text));
  if (isLimit && data.every((name) => soundsLikeTime(name) || soundsLikeClock(name))) return "timer";

  const tones = tonesOf(names, own, isElse);
  if (tones.includes("bad") || (!isElse && tones.includes("differs"))) return "failed";
  if (tones.includes("differs")) return "unmatched";
  if (tones.includes("alarm")) return "alarm";
  return tones.includes("good") || tones.includes("done") ? "good" : "unclear";
}

/** As a divider's `clk_div2` is, it is the design's work, and not the clock that the testbench goes by. */
const isMadeClock = (names: Names, name: string): boolean =>
  /clk|clock/i.test(name) && !/^(\w_)?(clk|clock)(_i|_in)?$/i.test(name) && !names.writes.has(name);

/** One for each term that && and || join. */
function tonesOf(names: Names, tokens: Token[], isNegated: boolean): Tone[] {
  const terms: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += /^[([{]$/.test(token.text) ? 1 : /^[)\]}]$/.test(token.text) ? -1 : 0;
    if (depth === 0 && /^(&&|\|\|)$/.test(token.text)) terms.push([]);
    else terms.at(-1)?.push(token);
  }
  return terms.flatMap((term) => {
    const isNot = /^[!~]$/.test(term[0]?.text ?? "");
    const rest = isNot ? term.slice(1) : term;
    if (rest[0]?.text === "(" && closerOf(rest, 0) === rest.length - 1)
      return tonesOf(names, rest.slice(1, -1), isNegated !== isNot);
    const tone = toneOf(names, rest);
    return isNegated === isNot ? tone : OPPOSITE[tone];
  });
}

function toneOf(names: Names, term: Token[]): Tone {
  const data = names.dataIn(term);
  if (data.every(soundsLikeClock)) return "none";
  const operator = term.find(({ text }) => /^([=!]=[=?]?|[<>]=?)$/.test(text))?.text ?? "";
  const isZero = term.some(({ text }) => /^(\d*'\w?)?0+$/.test(text));
  const [only = ""] = data;
  const bad = names.isScore(only) || names.counters.has(only) ? "bad" : "alarm";
  const named: Tone =
    data.length > 1 ? "none" : soundsBad(only) ? bad : soundsGood(only) ? "good" : soundsDone(only) ? "done" : "none";

  if (operator.startsWith("!")) return isZero && (named === "done" || named === "good") ? named : "differs";
  if (operator.startsWith("=")) return named === "none" ? "equal" : isZero ? zeroed(named) : named;
  if (operator) return operator.startsWith(">") ? named : "none";
  return named === "none" && data.some((name) => name === "compare") ? "good" : named;
}

const zeroed = (tone: Tone): Tone => (OPPOSITE[tone] === "none" ? "equal" : OPPOSITE[tone]);
