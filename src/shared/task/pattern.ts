const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A row of slashes or stars, as in "/// DONE ///", is a banner. */
const SLASHED = /^\/(?![/*])(.*(?:[^/]|\\\/))\/(i?)$/;

/** Marks that no line of a log is likely to hold, so that whoever typed one meant a regular expression. */
const PLAINLY_AN_EXPRESSION = new RegExp(
  [
    /^\^[^^]|[^$]\$$/,
    /\\[dswbDSW.[\]()*+?|$^]/,
    /(?<!\.)\.[*+](?![*+])|\w [*+]\w|: [*+]\d|[s)]\?/,
    /[\p{L}\d)\]:!]\|[\p{L}\d([]/u,
    /\[\^?(\d-\d|[a-z]-[a-z]|[A-Z]-[A-Z])+_?\]|\[[A-Z][a-z]\][a-z]|\[[a-z][A-Z]\][a-z]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "u",
);

/**
 * A pattern of a task has one meaning: a regular expression if it is between slashes or plainly is one, and
 * otherwise text. It throws if what is between slashes is no regular expression.
 */
export function compilePattern(typed: string): RegExp {
  const [, slashed, flags] = SLASHED.exec(typed) ?? [];
  if (slashed !== undefined) return new RegExp(slashed, `m${flags}`);
  return (PLAINLY_AN_EXPRESSION.test(typed) && bareExpression(typed)) || wholeWords(typed);
}

function bareExpression(typed: string): RegExp | undefined {
  // As a class, "[PASS]" would match "FAIL".
  const source = typed.replace(/(?<!\\)\[(?!\^)[^\]\\-]*[A-Za-z]{3}[^\]\\-]*\]|\[OK\]/g, escaped);
  try {
    return new RegExp(`(?<!\\d(?=\\d))(?:${source})(?!(?<=\\d)\\d)`, "m");
  } catch {
    return undefined;
  }
}

function wholeWords(text: string): RegExp {
  // Japanese has no spaces between words, but one character before a word turns it round.
  const before = /^\d/.test(text) ? "(?<!\\w|\\d[.,])" : /^\w/.test(text) ? "(?<!\\w)" : "(?<![不非未])";
  const after = /\d$/.test(text) ? "(?!\\w|[.,]\\d)" : /\w$/.test(text) ? "(?!\\w)" : "";
  // %d pads a number with spaces.
  return new RegExp(
    before + escaped(text).replace(/[ \t]+/g, (_, at) => (at === 0 ? "[ \\t]" : "[ \\t]+")) + after,
    "m",
  );
}
