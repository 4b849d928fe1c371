import { compilePattern } from "../../../shared/task/pattern.ts";

const PRINT =
  /(?:\$(?:display|write|info)\s*\(|`uvm_info\s*\([^,;]{0,200},)\s*(?:\$sformatf\s*\(\s*)?"((?:[^"\\\n]|\\.)*)"/g;
const GOOD =
  /(?<!\bnot |\bun)\b(pass(ed)?|succe(ss(ful(ly)?)?|eded))\b|\b(all|tests?)\b.*\b(ok|correct)\b|(?<!不)合格|成功/i;
const BAD = /fail|(?<!\b(no|without) )error|mismatch|失敗/i;
/** The run ends with no further wait for the design, and no further turn of a loop. */
const THEN_ENDS =
  /^(?:(?!@|\b(?:wait|for|while|repeat|forever|endtask|always|initial)\b)[\s\S]){0,400}?\$(finish|stop)\b/;

/** The words that a testbench prints once, at the end of a good run. A line for one vector among many is none. */
export function passLineIn(code: string): string | undefined {
  const lines = [...code.matchAll(PRINT)].flatMap(({ 0: whole, 1: format = "", index }) => {
    if (!GOOD.test(format) || BAD.test(format)) return [];
    const speaksOfAll = /\b(all|simulation|testbench)\b|全/i.test(format);
    const isFinal =
      speaksOfAll ||
      (!/%[-\d.]*[bdhsx]/i.test(format) &&
        THEN_ENDS.test(code.slice(index + whole.length, index + whole.length + 500)));
    const pieces = format
      .split(/%[-\d.]*\w|\\(?:\d+\[[\d;]*m|.)/)
      .map((piece) => piece.replace(/^[^\p{L}\d[]+|[^\p{L}\d\]]+$/gu, ""));
    const words = pieces.find((piece) => GOOD.test(piece));
    return isFinal && words && compilePattern(words).test(words) ? [{ words, speaksOfAll }] : [];
  });
  return (lines.findLast(({ speaksOfAll }) => speaksOfAll) ?? lines.at(-1))?.words;
}
