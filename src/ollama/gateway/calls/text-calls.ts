import { fencesIn } from "../../../shared/text/fences.ts";
import { type CallFamily, endOf, nameIn, type Spelled } from "./family.ts";
import { JSON_FAMILIES } from "./json-families.ts";
import { matchAt } from "./loose-json.ts";
import type { Offer } from "./offer.ts";
import { isQuoted } from "./quoted.ts";
import { XML_FAMILIES } from "./xml-families.ts";

const FAMILIES = [...XML_FAMILIES, ...JSON_FAMILIES];

/** A reading that fails may have gone to the reply's end, so this keeps the time in step with the length. */
const MAX_FAILED_READINGS = 40;
const MAX_CALLS = 200;

/** What models put around a call. */
const WRAPPER = [
  /<\/?(?:\w{1,10}:|｜DSML｜)?(?:tool_?calls?|tools?|tool_use|tool_code|function_?calls?|function|response|json|xml)>/,
  /<[|｜][\w▁]{1,30}[|｜]?>(?:assistant)?|<(?:\w{1,30}\||end_function_call)>/,
  /\[\/?(?:END_)?TOOL_(?:CALLS?|REQUEST)\]|functools(?=\[|$)/,
  /(?:`{3,9}|~{3,9})[\w-]{0,20}/,
  /[[\]),;}]/,
]
  .map(({ source }) => source)
  .join("|");
const WRAPPERS_AFTER = new RegExp(String.raw`(?:\s*(?:${WRAPPER}))*`, "iy");
const WRAPPER_BEFORE = new RegExp(String.raw`(?![\]),;}])(?:${WRAPPER})$`, "i");
const isOnlyWrappers = (text: string): boolean => !text.slice(matchAt(WRAPPERS_AFTER, text, 0)?.[0].length).trim();

/** A fence in any other language holds source code, whatever that looks like. */
export const CALL_FENCE =
  /^(|json[c5l]?|xml|html|tool\w*|function\w*|py(thon)?|bash|sh|js|javascript|text|plaintext)$/i;

export interface TextCall extends Spelled {
  start: number;
  family: string;
}

export interface TextCalls {
  /** The calls that the model made. */
  made: TextCall[];
  /** The reply without them. */
  prose: string;
  /** It opens a call that cannot be read. */
  isGarbled: boolean;
}

export interface ReplyContext {
  offer: Offer;
  /** What the user and the tools have said. A call that stands there is not the model's own. */
  heard: string[];
  /** The reply ended at its limit of tokens. */
  isCut: boolean;
}

export function findTextCalls(text: string, { offer, heard, isCut }: ReplyContext): TextCalls {
  const spelled = scan(text, offer);
  const runs = runsOf(text, spelled);
  const words = gapsBetween(text, runs);
  const prose = words.join("\n");
  const fences = fencesIn(blanked(text, spelled));
  const echoes = spelled.length > 0 ? heard.map(squeezed) : [];
  // A template that opens the thought itself leaves only the closing tag in the reply.
  const lastThought = words.findLastIndex((gap) => gap.includes("</think>"));
  const made = runs.filter(({ calls, start, end }, at) => {
    const [before = "", after = ""] = [words[at]?.split("</think>").at(-1), words[at + 1]];
    const first = calls[0]?.start ?? start;
    const fence = fences.find((each) => each.start < first && first < each.end);
    const isShared = fence && (fence.start < start || fence.end > end + 1 || !CALL_FENCE.test(fence.info));
    const isEcho = calls.some((call) => {
      const source = squeezed(text.slice(call.start, call.end));
      return source.length > 30 && echoes.some((said) => said.includes(source));
    });
    if (at < lastThought || isEcho || /<think>(?![\s\S]*<\/think>)/.test(before)) return false;
    if (isCut && calls.some(({ isClosed }) => !isClosed)) return false;
    return !isQuoted({ before, after, prose, sharedFence: isShared ? fence : undefined });
  });
  return {
    made: made.flatMap(({ calls }) => calls),
    prose: gapsBetween(text, made).join(""),
    isGarbled:
      spelled.length === 0 && !isCut && /^(<tool_call>|<function=|\[TOOL_CALLS\])/m.test(text) && fences.length === 0,
  };
}

/** From left to right, so that nothing inside one call, or inside other JSON, is taken for another. */
function scan(text: string, offer: Offer): TextCall[] {
  const found: TextCall[] = [];
  const next = new Map<CallFamily, RegExpExecArray | null>(FAMILIES.map((f) => [f, matchAt(f.opening, text, 0)]));
  for (let failures = 0; failures < MAX_FAILED_READINGS && found.length < MAX_CALLS; ) {
    const [first] = [...next].flatMap(([family, opening]) => (opening ? { family, opening } : [])).sort(byPlace);
    if (!first) break;
    const { family, opening } = first;
    const mayBeCall = !nameIn(opening) || offer.find(nameIn(opening));
    const read = mayBeCall && family.read(text, opening, offer);
    if (!read) {
      if (mayBeCall) failures++;
      next.set(family, matchAt(family.opening, text, endOf(opening)));
      continue;
    }
    if (read.calls.length > 0) found.push({ ...read, start: opening.index, family: family.name });
    for (const [other, match] of next) {
      if (match && match.index < read.end) next.set(other, matchAt(other.opening, text, read.end));
    }
  }
  return found;
}

const byPlace = (a: { opening: RegExpExecArray }, b: { opening: RegExpExecArray }) => a.opening.index - b.opening.index;

interface Stretch {
  start: number;
  end: number;
}

/** Calls with only wrappers between them stand or fall together. */
function runsOf(text: string, spelled: TextCall[]): (Stretch & { calls: TextCall[] })[] {
  const runs: (Stretch & { calls: TextCall[] })[] = [];
  for (const call of spelled) {
    const last = runs.at(-1);
    const end = call.end + (matchAt(WRAPPERS_AFTER, text, call.end)?.[0].length ?? 0);
    if (last && isOnlyWrappers(text.slice(last.end, call.start))) {
      last.calls.push(call);
      last.end = end;
    } else runs.push({ start: wrappedFrom(text, call.start, last?.end ?? 0), end, calls: [call] });
  }
  return runs;
}

function wrappedFrom(text: string, start: number, limit: number): number {
  let from = start;
  for (let wrappers = 0; wrappers < 6; wrappers++) {
    const windowStart = Math.max(limit, from - 100);
    const wrapper = WRAPPER_BEFORE.exec(text.slice(windowStart, from).trimEnd());
    if (!wrapper) break;
    from = windowStart + wrapper.index;
  }
  return from;
}

const gapsBetween = (text: string, stretches: Stretch[]): string[] =>
  [...stretches, undefined].map((next, at) => text.slice(stretches[at - 1]?.end ?? 0, next?.start));

/** A call's values may hold fences of their own. */
const blanked = (text: string, calls: TextCall[]): string =>
  gapsBetween(text, calls)
    .map((gap, at) => gap + " ".repeat((calls[at]?.end ?? 0) - (calls[at]?.start ?? 0)))
    .join("");

/** Without blanks, or the numbers that the read tool puts before each line. */
const squeezed = (text: string): string => text.replace(/^ {0,8}\d{1,7}[:|\t]/gm, "").replace(/\s/g, "");
