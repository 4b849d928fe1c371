/** Japanese has no spaces, so each two characters that follow one another are a term. */
const UNSPACED = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ー`;
const WORD = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_])+`, "gu");
/** A PDF breaks a line in the middle of such a word. */
const BREAK = new RegExp(String.raw`(?<=[${UNSPACED}])[ \t]*\n[ \t]*(?=[${UNSPACED}])`, "gu");
const PART = /[\p{Lu}\p{N}]+(?!\p{Ll})|\p{Lu}?[^\p{Lu}_]+/gu;
const IDLE =
  /^(a|about|all|an|and|any|are|as|at|be|by|can|do|does|for|from|has|have|how|i|in|is|it|its|me|means?|my|of|on|or|same|several|that|the|there|this|to|use|was|what|when|where|which|why|with|you|\p{Script=Hiragana}+)$/u;
const MAX_TERMS = 64;

/** An identifier is a term, and so is each of its parts: `uvm_config_db` is found by "config db" too. */
export function termsOf(text: string, isQuery = false): string[] {
  return [...text.normalize("NFKC").replace(BREAK, "").matchAll(WORD)].flatMap(([word, unspaced]) => {
    if (unspaced) {
      const characters = [...unspaced];
      const pairs = characters.map((each, at) => each + (characters[at + 1] ?? ""));
      return isQuery && pairs.length > 1 ? pairs.slice(0, -1) : pairs;
    }
    const parts = word.match(PART) ?? [];
    return (parts.length > 1 ? [word, ...parts] : parts).map((term) => term.toLowerCase());
  });
}

/** FTS5's terms for a question. Each is quoted, so nothing that a user types is an operator. */
export function queryTerms(words: string): string[] {
  const all = [...new Set(termsOf(words, true))];
  const telling = all.filter((term) => !IDLE.test(term));
  const isLone = (term: string): boolean => new RegExp(`^[${UNSPACED}]$`, "u").test(term);
  return (telling.length > 0 ? telling : all).slice(0, MAX_TERMS).map((term) => `"${term}"${isLone(term) ? "*" : ""}`);
}
