// Just enough reading of Verilog to pair a suite's testbench with its reference. The judge has the last word.

const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const WORD = /[A-Za-z_][\w$]*/g;

/** The first module that the text declares and never instantiates. */
export function topModuleOf(text: string): string | undefined {
  const code = text.replace(STRING_OR_COMMENT, " ").replace(/\bendmodule\s*:\s*[\w$]+/g, " ");
  const words = code.match(WORD) ?? [];
  const declared = words.filter((_, at) => words[at - 1] === "module");
  const isInstantiated = (name: string) => words.some((word, at) => word === name && words[at - 1] !== "module");
  return declared.find((name) => !isInstantiated(name)) ?? declared[0];
}

/** The source with another name for its top module. Bytes that are not UTF-8 are kept. */
export function withTopNamed(source: Buffer, name: string): Buffer {
  const text = source.toString("latin1");
  const top = topModuleOf(text);
  return Buffer.from(
    text.replace(WORD, (word) => (word === top ? name : word)),
    "latin1",
  );
}

/** The strings outside comments. */
export function stringsIn(text: string): string[] {
  return (text.match(STRING_OR_COMMENT) ?? []).filter((part) => part.startsWith('"')).map((part) => part.slice(1, -1));
}
