/** The words of a file list, without comments. A line that is the path of a file is one word, even with spaces in it. */
export function wordsOf(text: string, isPath: (line: string) => boolean = () => false): string[] {
  return text
    .replace(/"[^"\r\n]*"|(?<=^|\s)(?:\/\*[\s\S]*?(?:\*\/|$)|(?:\/\/|#).*)|(?<=\.s?v)\/\/.*/g, (found) =>
      found.startsWith('"') || (found.startsWith("/*") && !found.endsWith("*/")) ? found : " ",
    )
    .replace(/[ \t]\\[ \t]*$/gm, "")
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .flatMap((line) => (/\s/.test(line) && isPath(line) ? [line] : (line.match(/(?:\\"|"[^"]*"|\S)+/g) ?? [])))
    .map(unquoted);
}

/** Quotes group a word, but in a value they make a string. There they may be escaped, as for a shell. */
function unquoted(word: string): string {
  if (!/^(\+define\+|-pvalue\+|-[DGP]|\w[\w.]*=)/.test(word)) return word.replaceAll('"', "");
  return word
    .replace(/='(".*")'$/, "=$1")
    .replace(/="(\\".*\\")"$/, "=$1")
    .replaceAll('\\"', '"');
}
