const CODE = "(code|file|module|implementation|logic|design|testbench|ports|body|cases|lines|declarations)";
const SAME =
  "((remains?|stays?|is|are) )?(unchanged|(the )?same( as (before|above))?|as before|omitted|goes here|here)";
const REST = `(the )?(rest|remainder)( of( the)?( \\w+)? ${CODE})?`;
const OTHER = `(all )?(the )?(existing|previous|original|remaining|other)( \\w+)? ${CODE}`;

/** Whole comments only, since "count stays unchanged" is an honest one. */
const PLACEHOLDER = new RegExp(
  `^(${REST} ${SAME}|(the )?rest of( the)? ${CODE}|${OTHER} ${SAME}|(keep )?(the )?existing code|${CODE} (unchanged|omitted)( for brevity)?|以下(省略|同様|同じ|略|変更なし)|残りは(同じ|変更なし|省略))$`,
  "i",
);
const DOTTED = new RegExp(`^(${REST}|${OTHER}|${SAME}|省略|中略)$`, "i");

/** The lines that stand in for code that was left out. */
export function placeholdersIn(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => {
      if (line.length > 200 || !/^(\/\/|\/\*|#|\.\.\.|…)/.test(line)) return false;
      const words = line.replace(/[^\p{L}\p{N}_]+/gu, " ").trim();
      return PLACEHOLDER.test(words) || (/\.\.\.|…/.test(line) && DOTTED.test(words));
    });
}
