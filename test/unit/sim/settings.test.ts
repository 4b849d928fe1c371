import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { AirlabError } from "../../../src/shared/error.ts";
import { configLines } from "../../../src/workbench/judge/simulators/verilator/waiver-files.ts";
import { partOf } from "../../../src/workbench/judge/source/expanded.ts";
import { withJoinedImplications } from "../../../src/workbench/judge/source/implications.ts";
import { withParameters } from "../../../src/workbench/judge/source/parameters.ts";

function unitOf(text, fileOf = () => "rtl/a.sv") {
  const origins = text.split("\n").map((_, at) => ({ file: fileOf(at), line: at + 1, role: "testbench" }));
  return { parts: [partOf("airlab_part1.sv", text, origins)], linesOf: () => text.split("\n") };
}
const wordsIn = ({ parts }) => parts[0].tokens.map(({ text }) => text).join("");

describe("parameters", () => {
  const set = (text, parameters) => withParameters(unitOf(text), { top: "tb", parameters });

  test.each([
    ["#(parameter int N = f(1, 2), M = 3)", { N: "5" }, "N=5,M=3"],
    ["import p::*; #(int N, type T = int)", { N: "0x10", T: "logic [3:0]" }, "N=16,typeT=logic[3:0]"],
    ["; parameter [7:0] A = 1, B[2] = '{1, 2}", { B: "'{3, 4}" }, "A=1,B[2]='{3,4};"],
    ['#(string S = "", F = "")', { S: "5", F: 'a "b".hex' }, 'S="5",F="a \\"b\\".hex"'],
    ['#(F = "x", E = SLOW, B = 0)', { F: "a.hex", E: "p::FAST", B: "true" }, 'F="a.hex",E=p::FAST,B=1'],
    ["#(longint L = 0)", { L: "4294967296" }, "L=33'd4294967296"],
  ])("in module tb %s take %j", (head, parameters, expected) => {
    const { unit, faults } = set(`module other #(N = 1); endmodule module tb ${head}; endmodule`, parameters);
    expect(faults).toEqual([]);
    expect(wordsIn(unit)).toContain(expected);
    expect(wordsIn(unit)).toContain("other#(N=1)");
  });

  test.each([
    ["#(WIDTH = 1)", { WIDHT: "2" }, "unknown-parameter"],
    ["#(A = 1, localparam N = 1)", { N: "2" }, "unknown-parameter"],
    ["; function f; parameter N = 1; endfunction", { N: "2" }, "unknown-parameter"],
    ["#(N = 1)", { N: "1); initial $finish; //" }, "bad-parameter"],
    ["#(N = 1)", { N: "1) + (2" }, "bad-parameter"],
    ["#(N = 1)", { N: "`W" }, "bad-parameter"],
  ])("in module tb %s refuse %j", (head, parameters, code) => {
    expect(set(`module tb ${head}; endmodule`, parameters).faults).toMatchObject([{ code, severity: "error" }]);
  });

  test("move no line, in any text", () => {
    const word = fc.constantFrom(..."# ( ) [ , ; = N 1 \n parameter localparam import begin end endmodule".split(" "));
    fc.assert(
      fc.property(fc.array(word, { maxLength: 20 }), fc.string(), (words, value) => {
        const text = `module tb ${words.join(" ")}`;
        expect(set(text, { N: value }).unit.parts[0].text.split("\n")).toHaveLength(text.split("\n").length);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

test.each([
  ["a |-> b |=> c", "(a)&&(b)|=>c"],
  ["disable iff (r) (a || d |-> b[1] |-> ##1 c)", "disableiff(r)((a||d)&&(b[1])|->##1c)"],
  ["a |-> (b |-> c)", "(a)&&(b)|->(c)"],
  ["a |-> b |-> c |-> d", "((a)&&(b))&&(c)|->d"],
  ["a |=> b |-> c"],
  ["a ##1 d |-> b |-> c"],
  ["a |-> b[*2] |-> c"],
  ["a |-> later |-> c"],
  ["a |-> (b |-> c) and d"],
])(
  "the implications of %s are joined only between plain conditions",
  (property, joined = property.replaceAll(" ", "")) => {
    const unit = unitOf(`sequence later; x ##1 y; endsequence assert property (@(posedge k) ${property});`);
    expect(wordsIn(withJoinedImplications(unit))).toContain(`(@(posedgek)${joined});`);
  },
);

describe("a waiver file", () => {
  const linesOf = (text) =>
    configLines(
      { task: { folder: "/p", waivers: ["w.vlt"] }, files: new Map([["w.vlt", Buffer.from(text)]]) },
      unitOf("\n\n\n\n\n", (at) => (at === 2 ? "inc/h.svh" : "rtl/a.sv")),
    );

  test("is given the parts' names and lines in place of the user's", () => {
    const text =
      '\uFEFF`verilator_config\r\n// c\r\nlint_off -rule WIDTH\r\n  -file "*/a.sv" -lines 2 - 4\r\nlint_off -file "../inc/h.svh" -match "*x y*"\r\nlint_off -file "b.sv"\r\ntracing_off\r\npublic -module "m" -var "v"';
    expect(linesOf(text)).toEqual([
      'lint_off -rule WIDTH -file "airlab_part1.sv" -lines 2-2',
      'lint_off -rule WIDTH -file "airlab_part1.sv" -lines 4-4',
      'lint_off -file "airlab_part1.sv" -match "*x y*"',
      'public -module "m" -var "v"',
    ]);
  });

  test.each(["lint_off -rule USERERROR", "timing_off", 'full_case -file "*"', "module m; endmodule"])(
    "with %s is refused",
    (line) => {
      expect(() => linesOf(`\n${line}`)).toThrow(/^w\.vlt:2: /);
    },
  );

  test("of any text gives commands or a refusal", () => {
    const word = fc.constantFrom(...'lint_off public -rule -file -lines "a" " 1-2 // /* */ \n `x WIDTH ['.split(" "));
    fc.assert(
      fc.property(fc.array(word), (words) => {
        try {
          for (const line of linesOf(words.join(" "))) expect(line).toMatch(/^(lint_off|public)\b/);
        } catch (error) {
          expect(error).toBeInstanceOf(AirlabError);
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
