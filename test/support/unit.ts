import { fenced, readExpanded } from "../../src/workbench/judge/source/expanded.ts";

export const task = {
  top: "tb",
  design: ["dut.sv"],
  testbench: ["tb.sv"],
  assertions: [],
  edit: ["dut.sv"],
  excuse: [],
};

/** The unit of a design and a testbench that have no macros. */
export function unitOf(design, testbench = "") {
  const texts = { "dut.sv": design, "tb.sv": testbench };
  const output = Object.entries(texts).map(([name, text], at) => `\`line 1 "${name}" 1\n${fenced(text, "fence", at)}`);
  const { parts } = readExpanded(output.join(""), task, {
    word: "fence",
    files: Object.keys(texts),
    nameOf: (name) => name,
  });
  return { parts, linesOf: (name) => texts[name].split("\n") };
}
