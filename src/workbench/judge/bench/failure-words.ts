import { partsOf } from "./names.ts";

/** What the sources show of a statement that printed. */
export interface PrintVoice {
  /** Its format strings, in lower case. A word that they lack came from a value. */
  format: string;
  /** The strings that it chooses between, as in `ok ? "PASS" : "FAIL"`, in lower case. */
  choices: string;
  /** always: every run prints it. perhaps: a run may end first. guarded: under a condition. failed: under a failed check. */
  when: "always" | "perhaps" | "guarded" | "failed";
  /** Words that label the value of a signal, and those that label a counter of the testbench. In lower case. */
  signals: string[];
  counts: string[];
  /** It prints the name of an enum's value. */
  hasEnum?: boolean;
  /** It is in no loop, so a score that it prints is final. */
  isOnce?: boolean;
}

const WORD =
  /^(err(or)?s?|fail(ed|s|ures?)?|mis+-?match(e[ds])?|miscompare[sd]?|time-?outs?|timed out|fatals?|violations?)$/i;
const SHOUTED = /^(NG|BAD|WRONG|INCORRECT|NOT (OK|PASSED|successful)|not ok|エラー|失敗|不一致|不合格)$/;
const CANDIDATE =
  /timed out|time-out|mis-match\w*|not (?:ok|passed|successful)\b|[A-Za-z]\w*|エラー|失敗|不一致|不合格/gi;
/** Most lines have none of these. */
export const MAY_BE_FAILURE =
  /err|fail|mis+-?match|miscomp|timed?[- ]?out|fatal|violat|\b(NG|BAD)\b|wrong|incorrect|\bnot |エラー|失敗|不一致|不合格/i;
/** Under a failed check, these are enough. */
export const COMPLAINT =
  /\b(wrong|incorrect|bad|unexpected|invalid|illegal|differ\w*|diff|should|exp(ected)?|want(ed)?|(did|does|do) not|not (equal|match\w*)|unsuccessful|never|missing|lost)\b|!=|[×✗✘❌]/i;
export const SUCCESS = /(?<!\bnot |\bun)\b(pass(ed)?|succe\w+|ok)\b|(?<!不)合格|成功/i;

const NUMBER = String.raw`(0x[\da-f]+\b|\d[\da-f]*(?![\w'.]\w)|[xX]\b)`;
const FILLER =
  "count|counter|cnt|total|number|found|detected|seen|reported|occurred|tests?|cases?|vectors?|checks?|samples|is|was|are|so far";
const NUMBER_AFTER = new RegExp(
  `^(?:\\(s\\)|数|件数|")?((?: +(?:${FILLER}))*|(?: +[a-z]+){1,3}(?= *[:=])) *([:=：]|\\.{2,})? *${NUMBER}`,
  "i",
);
const NUMBER_BEFORE = /(?:^|[^\w.'])(\d+|[xX])(?: *(?:\/|of|out of) *\d+)?((?: +[a-z]+){0,2}) +$/i;
const INDEX_BEFORE = /(\b(test|case|testcase|tc|vector|step|check|iteration|index|packet|time|at|cycle)|[#=]) *\d+ +$/i;
const NEGATED = /\b(no|zero|without|never|any)( +[a-z]+){0,2} +$/i;
const NEGATED_AFTER = /^([- ](free|safe)\b|(\(s\))? *[:=] *(none|no|false)\b(?! \w)|\/pass|なし|無し)/i;
const ON_PURPOSE =
  /\b(inject\w*|correct(ed|able)|expect(ed|ing)?|allowed|max\w*|limit|toler\w+|ignored|masked|intentional\w*|deliberate\w*|forc(ed|ing))\b/i;
const A_THING =
  /^[ -](flag|signal|bit|pin|output|code|status|register|state|handling|tests?|counter|interrupt|response|cases?|path|recovery|rate|value|conditions?|detection|mode)\b/i;
const ANNOUNCES = /^\W*(test(ing)? *\d*\W+)?(testing|running|starting|checking|scenario|begin)\b/i;
/** A time, a tag in brackets or a scope, and decoration. */
const LEAD = /^(?:\W*(?:\d[\d.]* ?(?:[munpf]?s\b)?|(?:time|t|at)\b|[\w.]+(?=\])|\w+(?:\.\w+)+|tb\b))*\W*/i;
const ENDS_LABEL =
  /^ *($|[^\w\s]|\d|(at|in|on|for|after|while|detected|found|occurred|reached|expired|waiting|expected|got|exp|test \d)\b|\w+ *=)/i;
const WHOLE_VERDICT = /^\W*((some )?(tests?|simulation|sim|tb|testbench|result)\W+)?fail(ed|ure)?\W*$/i;
/** As in "PASS: the write failed, as it should". */
const PRAISED = /^\W*([\d.]+ ?\w?s?\W+)?(pass(ed)?|ok|success)\b|[^\w\s] *(pass(ed)?|ok)\W*$/i;
/** Scores, as in "15/16 tests passed" or "Passed: 15 of 16", and not "Test 15/16 passed". A rate is out of 100. */
const RATIOS = [
  /(?<!\b(?:test|case|step|vector|check|phase|round) +#?|[\d#])(?<part>\d{1,15}) *(?:\/|out of|of) *(?<whole>\d{1,15})(?: +[a-z]+){0,2} +(?:pass(?:ed)?|correct|ok)\b/i,
  /\b(?:passed|correct|score)[ :=]+(?<part>\d{1,15})(?: *(?:\/|out of|of) *|\W+total(?: \w+)?[ :=]+)(?<whole>\d{1,15})/i,
  /\btotal(?: [a-z]+)?[ :=]+(?<whole>\d{1,15})\W+passed[ :=]+(?<part>\d{1,15})\W*$/i,
  /\b(?:pass|success) rate[ :=]+(?<part>\d{1,3}(?:\.\d+)?) *%/i,
];
export const hasRatio = (line: string): boolean => RATIOS.some((ratio) => ratio.test(line));
const SCORE_LINE = /pass(e[ds])?\W+\d|\d +(\w+ +)?passed/i;
const COUNTS = /count|cnt|ctr|total|num|^nb?_|tests|cases|vectors|checks|samples|数/i;
const NEAR = 60;

interface Spot {
  line: string;
  word: string;
  before: string;
  after: string;
  /** Only decoration comes before it. */
  isFirst: boolean;
  voice: PrintVoice;
}

const isUpper = (word: string): boolean => word === word.toUpperCase();

const isPlural = (word: string): boolean =>
  /(err|error|failure|mismatche|miscompare|timeout|fatal|violation)s$/i.test(word);

const ANY_SIGN = new RegExp([MAY_BE_FAILURE.source, COMPLAINT.source, "\\d *(/|of|out|%)|total"].join("|"), "i");
/** A quick look, for a run that prints a great deal. */
export const mayReport = (text: string): boolean => ANY_SIGN.test(text);

/** The voice with which a line reports a failure, if it does. Several statements may have a share in one line. */
export function failureIn<Known extends PrintVoice>(line: string, voices: Known[]): Known | undefined {
  const complains = voices.find(
    ({ when, format }) => when === "failed" && COMPLAINT.test(format) && !SUCCESS.test(format),
  );
  if (complains && COMPLAINT.test(line) && !/(?<!not .*)as expected/i.test(line)) return complains;
  const scorer = voices.find(({ isOnce }) => isOnce);
  if (scorer && fallsShort(line)) return scorer;
  if (!MAY_BE_FAILURE.test(line)) return undefined;
  const lead = LEAD.exec(line.slice(0, 2 * NEAR))?.[0].length ?? 0;

  for (const { 0: word, index } of line.matchAll(CANDIDATE)) {
    if (!WORD.test(word) && !SHOUTED.test(word) && !partsOf(word).some((part) => WORD.test(part))) continue;
    const lower = word.toLowerCase();
    const voice = voices.findLast(({ format, choices }) => `${format}${choices}`.includes(lower)) ?? voices.at(-1);
    if (!voice) return undefined;
    const spot: Spot = {
      ...{ line, word, voice, isFirst: index <= lead },
      before: line.slice(Math.max(0, index - NEAR), index),
      after: line.slice(index + word.length, index + word.length + NEAR),
    };
    if (isFailure(spot)) return voice;
  }
  return undefined;
}

function fallsShort(line: string): boolean {
  const { part, whole = "100" } = RATIOS.map((ratio) => ratio.exec(line)).find(Boolean)?.groups ?? {};
  return Number(part) < Number(whole);
}

function isFailure(spot: Spot): boolean {
  const { word, before, after, voice } = spot;
  if (voice.signals.includes(word.toLowerCase()) && /^ *[:=]? *[\w-]/.test(after)) return false;
  if (/pass(ed)? *\/ *$/i.test(before)) return /^\D*\d+ *\/ *0*[1-9]/.test(after);
  if ((NEGATED.test(before) && !/^ *[:=] *\d/.test(after)) || NEGATED_AFTER.test(after)) return false;

  const count = countAt(spot);
  if (count && /^(0x)?0+$/i.test(count.number)) return false;
  // A number that is typed into the format counts nothing.
  if (count && !voice.format.includes(count.text.toLowerCase())) return !isOnPurpose(spot);
  return !isPartOfName(spot) && isReport(spot);
}

/** As in "3 injected errors". */
function isOnPurpose({ word, before, after, voice }: Spot): boolean {
  const neighbours = [/([a-z]+ +(\d+ +)?){0,2}$/i.exec(before), partsOf(word), /^( +[a-z]+){0,2}/i.exec(after)];
  const isMissed = /\b(but|not|missing|none)\b/i.test(after);
  return voice.when !== "failed" && ON_PURPOSE.test(neighbours.flat().join(" ")) && !isMissed;
}

/** As in "error_flag", "tb.error", "error=1", "'error'" or "state: ERROR". TEST_FAILED is a word. */
function isPartOfName({ word, before, after }: Spot): boolean {
  const isCompound = !WORD.test(word) && !SHOUTED.test(word);
  const isQuoted = /['"`]$/.test(before) && after.startsWith(before.slice(-1));
  return (
    isQuoted ||
    (word === "err" && !after.startsWith(":")) ||
    (isCompound && !isUpper(word)) ||
    /\w[./]$|\bstate\W+$|[A-Z] *-> *$/i.test(before) ||
    /^([./]\w| *= *\w)/.test(after)
  );
}

/** The surer the sources are that something went wrong, the less the words have to say. */
function isReport(spot: Spot): boolean {
  const { line, word, after, voice, isFirst } = spot;
  const lower = word.toLowerCase();
  const isChosen = voice.choices.includes(lower);
  const isFixed = !isChosen && voice.format.includes(lower);
  const isHeading = isFirst && isUpper(word) && /^:? +[a-z]/.test(after);
  if (isFixed && voice.when === "always") return WHOLE_VERDICT.test(line);
  if (!isFixed && !isChosen && voice.hasEnum && !/fail|mismatch/.test(lower) && !isHeading) return false;

  const isTagged = /^ *[:!\]]/.test(after);
  if (/(^|_)FAIL(ED)?$/.test(word) && !/^ +[A-Za-z]/.test(after)) return true;
  if (isTagged && isFirst && !/\bpass(ed)?\W*$/i.test(line)) return true;
  if (PRAISED.test(line) || /(?<!not .{0,80})\b(as expected|correctly)\b/i.test(line)) return false;
  if (voice.when === "failed" && (isFixed || isChosen)) return true;
  if (isOnPurpose(spot) || A_THING.test(after) || ANNOUNCES.test(line)) return false;
  if (isChosen || (isFixed && voice.when === "guarded")) return true;

  const isCompound = !WORD.test(word) && !SHOUTED.test(word);
  if (isCompound) return isTagged || (isFirst && /^\W*$/.test(after));
  return (
    isHeading ||
    lower === "failed" ||
    ((isFirst || isUpper(word) || /^(timed out|mis+match)$/.test(lower)) && ENDS_LABEL.test(after))
  );
}

/** The number that a word counts, and the text that joins the two. */
function countAt({ line, word, before, after, voice, isFirst }: Spot): { number: string; text: string } | undefined {
  const [following = "", words = "", sign, next] = NUMBER_AFTER.exec(after) ?? [];
  const [preceding = "", previous, nouns = ""] = (!INDEX_BEFORE.test(before) && NUMBER_BEFORE.exec(before)) || [];
  const isMany = isPlural(word) || after.startsWith("(s)");
  const isFixed = voice.format.includes(word.toLowerCase());
  // "ERROR: 0" and "3 failed" may hold any value. They count where the sources or the rest of the line say so.
  const isTally = voice.when !== "failed" && voice.counts.includes(word.toLowerCase());
  const isSummary = /^(fail|mis)/i.test(word) && (SCORE_LINE.test(line) || (voice.when === "always" && isFixed));
  const isItem = sign !== undefined && /^ *($|[,;|)\]]|\w+ *[:=])/.test(after.slice(following.length));
  const isNil =
    next === "0" && (sign === "=" || (isItem && (!isFirst || (isFixed && /^(always|perhaps)$/.test(voice.when)))));

  // In "passed 10 failed 0", each number follows its word.
  const leansForward = sign || !previous || nouns || words || /\b(pass\w*|total|ok|run)\W+\d+ +$/i.test(before);
  if (
    next &&
    leansForward &&
    (isMany || COUNTS.test(word + following) || isTally || isSummary || (isNil && voice.when !== "failed"))
  )
    return { number: next, text: word + following };
  if (previous && (isMany || nouns.endsWith("s") || isTally || isSummary))
    return { number: previous, text: preceding.replace(/^\W/, "") + word };
  return undefined;
}
