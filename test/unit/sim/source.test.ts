import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { asset } from "../../../src/host/assets.ts";
import { formatDiagnostic, formatDigest, formatResult } from "../../../src/shared/check/report.ts";
import { finding } from "../../../src/shared/check/result.ts";
import { foldDiagnostics } from "../../../src/workbench/judge/fold.ts";
import { instrument } from "../../../src/workbench/judge/instrument/instrument.ts";
import { programTexts } from "../../../src/workbench/judge/instrument/program.ts";
import { forbiddenText } from "../../../src/workbench/judge/rules/forbidden.ts";
import { reachByName } from "../../../src/workbench/judge/rules/reach-by-name.ts";
import { pruneObjects } from "../../../src/workbench/judge/simulators/cache.ts";
import { usesExceptions } from "../../../src/workbench/judge/simulators/verilator/build.ts";
import { groupsOf } from "../../../src/workbench/judge/simulators/verilator/groups.ts";
import { missedShapes } from "../../../src/workbench/judge/simulators/verilator/missed-shapes.ts";
import { FLAGS } from "../../../src/workbench/judge/simulators/verilator/toolchain.ts";
import { tokenize } from "../../../src/workbench/judge/source/lexer.ts";
import { describeMutant, findMutants } from "../../../src/workbench/judge/source/mutants.ts";
import { folderWith } from "../../support/folders.ts";
import { task, unitOf } from "../../support/unit.ts";

const words =
  'assert property ( ) begin end else if ; $finish $display $info $dumpvars , : x <= 1 " /* */ (* *) \n fork do initial [ ]';
const soup = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 40 }).map((parts) => parts.join(" "));

test("the lexer loses nothing but white space", () => {
  const visible = (text) => text.replace(/\s/g, "");
  fc.assert(
    fc.property(fc.oneof(soup, fc.string({ unit: "binary" })), (text) => {
      expect(
        visible(
          tokenize(text)
            .map((token) => token.text)
            .join(""),
        ),
      ).toBe(visible(text));
    }),
    { seed: 1 },
  );
});

test("any text can be instrumented and mutated, and keeps its lines", () => {
  fc.assert(
    fc.property(soup, soup, (design, testbench) => {
      const unit = unitOf(design, testbench);
      const texts = programTexts(
        instrument(unit, task, "secret"),
        findMutants(unit, 1)
          .slice(0, 1)
          .map(({ edit }) => edit),
      );
      for (const { name, text } of unit.parts) expect(texts.get(name).split("\n").length).toBe(text.split("\n").length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  '#1ns$system("x");',
  "#'d1force x = 1;",
  '(* a = "*) $system("x"); (* b = " *)',
  '\\a"b $system(1); \\c"d',
  "x = $urandom(1);",
  "$fclose(1);",
  "top.set_report_severity_override(a, b);",
])("an editable file may not hold %s", (text) => {
  expect(forbiddenText(unitOf(text))).not.toEqual([]);
  expect(forbiddenText(unitOf("", text))).toEqual([]);
});

test("forbidden words in strings, comments and names are harmless", () => {
  expect(
    forbiddenText(unitOf('$display("$system force"); /* $c */ wire force_x, a$c; always @(*) x = 8\'hf0;')),
  ).toEqual([]);
});

test("without a tree, the testbench's names are refused even beside a decoy", () => {
  const bench = "module tb; Ref golden(); task done; endtask endmodule";
  for (const text of ["if (0) Ref golden(); assign q = golden.q;", "initial done;"]) {
    expect(reachByName(unitOf(text, bench), false), text).not.toEqual([]);
  }
  expect(reachByName(unitOf("part own(); assign q = own.q;", bench), false)).toEqual([]);
});

test.each([
  ["a |-> ##[1:2] b ##1 c", 1],
  ["a |-> b[->2] ##1 c", 1],
  ["a |-> first_match(##[1:2] b) ##1 c", 1],
  ["a |-> b within (c ##2 c)", 1],
  ["a |-> (b ##1 c) or (b ##2 c)", 1],
  ["a ##[1:2] b |-> c", 1],
  ["a |-> ##[1:2] b[*2]", 1],
  ["a |-> b |=> c", 1],
  ["a |-> b and (c ##1 d)", 1],
  ["a implies ##1 b", 1],
  ["a |-> b throughout c[->1]", 1],
  ["a |-> b throughout (##[1:3] c)", 0],
  ["disable iff (r) a |-> b[*2:3]", 0],
  ["a |-> first_match(##[1:2] b)", 0],
  ["a |-> ##1 b ##[1:2] c", 0],
  ["a ##1 b[*2] |=> c[3:0] == 0", 0],
])("%s has %i shapes that Verilator misses", (property, count) => {
  expect(missedShapes(unitOf("", `assert property (@(posedge k or posedge r) ${property});`))).toHaveLength(count);
});

test("mutants are seeded, and change only the design's behaviour", () => {
  const unit = unitOf(
    "parameter W = 1 + 2;\nalways @(posedge k) if (a <= b) q <= q + 1;\nassert (q == 1);",
    "assign t = u + 1;",
  );
  const diffs = (seed) => findMutants(unit, seed).map((mutant) => describeMutant(unit, mutant));
  expect(diffs(1)).toEqual(diffs(1));
  expect(diffs(1)).not.toEqual(diffs(2));
  expect(new Set(diffs(1).map(({ file, line }) => `${file}:${line}`))).toEqual(new Set(["dut.sv:2"]));
  expect(diffs(1).map(({ diff }) => diff.split("\n")[1])).toContain("+ always @(posedge k) if (a < b) q <= q + 1;");
});

test("causes come first, and cascades and repeats are folded", () => {
  const at = (code, file, line, message = code) => finding(code, message, { file, line });
  const folded = foldDiagnostics([
    at("unknown-name", "b.sv", 1, "no 'x'"),
    at("unknown-name", "b.sv", 2, "no 'x'"),
    at("syntax", "a.sv", 3),
    at("elaboration", "a.sv", 9),
  ]);
  expect(folded).toMatchObject([
    { code: "syntax", count: 2, confidence: "high" },
    { code: "unknown-name", count: 2, confidence: "low" },
  ]);
});

test("the caret is under its column, and a source cannot drive the terminal", () => {
  const text = formatDiagnostic(
    finding("syntax", "\x1b[2J", { file: "a.sv", line: 1, column: 8, source: "\t/*注*/ x" }),
  );
  expect(text).toBe("a.sv:1:8: error: \\u{1b}[2J [syntax, airlab]\n    /*注*/ x\n           ^");
});

test("a digest is at most 2 kB, and has the first error", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary", maxLength: 900, size: "max" }), { minLength: 1 }), (messages) => {
      const diagnostics = messages.map((message, line) => finding("syntax", message, { file: "a.sv", line: line + 1 }));
      const digest = formatDigest({ verdict: "fail", stage: "run", diagnostics });
      return Buffer.byteLength(digest) <= 2000 && digest.includes("a.sv:1:");
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a new C++ file changes only its own group", () => {
  const groups = (count) =>
    groupsOf(new Map(Array.from({ length: count }, (_, at) => [`${at}.cpp`, Buffer.alloc(1)]))).map(String);
  expect(groups(501).filter((group) => !groups(500).includes(group))).toHaveLength(1);
});

test("a library's classes go in a few large groups, which an edit of the user's own leaves alone", () => {
  const files = (name, count, bytes) =>
    Array.from({ length: count }, (_, at) => [`Vsim_${name}__03a__03ac${at}.cpp`, Buffer.alloc(bytes)]);
  const groups = groupsOf(new Map([...files("uvm_pkg", 2000, 7500), ...files("own_pkg", 30, 7500)]));
  expect(groups.flat()).toHaveLength(2030);
  expect(groups.map((group) => [...new Set(group.map((name) => name.split("__")[0]))].join())).toEqual([
    ...Array(8).fill("Vsim_uvm_pkg"),
    "Vsim_own_pkg",
  ]);
});

test("the cache drops the objects that were used longest ago", () => {
  const folder = folderWith({ a: "12345", b: "12345", c: "12345" });
  for (const [age, name] of ["b", "c", "a"].entries()) utimesSync(join(folder, name), 100 - age, 100 - age);
  pruneObjects(folder, 10);
  expect(readdirSync(folder).sort()).toEqual(["b", "c"]);
});

test("the image's objects are compiled with the judge's flags", () => {
  expect(readFileSync(asset("images/workbench/sim/warm.sh"), "utf8")).toContain(`FLAGS="${FLAGS}"`);
});

test("a string over several lines is made plain, and what follows stays on its line", () => {
  const [, { text, tokens }] = unitOf('a = "x\\\ny"; b = """p"q\nr"""; $system;').parts;
  expect(tokens.filter(({ kind }) => kind === "string").map((token) => token.text)).toEqual(['"xy"', '"p\\"q\\nr"']);
  expect(text.split("\n")[2]).toBe("; $system;");
});

test("the text of a result starts with the output, folds lint, and says what a pass rests on", () => {
  const lint = (line) => finding("lint-widthtrunc", "Too wide.", { severity: "warning", file: "dut.sv", line });
  const checks = [3, 5, 7].map((line) => ({ kind: "comparison", file: "tb.sv", line, ran: line < 7 }));
  const result = {
    ...{ verdict: "pass", stage: "run", simulators: [{ name: "icarus", verdict: "pass" }] },
    diagnostics: [lint(1), lint(2)],
    runs: [
      { simulator: "icarus", verdict: "pass", output: "\u001b[32mdone\u0007\ntb.sv:9: $finish called at 5 (1s)\n" },
    ],
    basis: { checks, ending: { by: "$finish", file: "tb.sv", line: 9, time: "5" } },
  };
  expect(formatResult(result).split("\n")).toEqual([
    ...["The output on icarus:", "  | done\\u{7}", "", "lint: 2 warnings (widthtrunc); --warnings shows them"],
    ...["checks that ran: tb.sv:3, 5", "checks that never ran: tb.sv:7", "ended: $finish at tb.sv:9 (time 5)"],
    ...["icarus: pass", "pass: the testbench finished, and nothing failed"],
  ]);
  expect(formatResult(result, { warnings: true })).toContain("dut.sv:2: warning: Too wide.");
});

test.each([
  ['throw std::runtime_error("no");', true],
  ["try\n{", true],
  ['if (c == \'"\') throw "quote";', true],
  ['VL_WRITEF("try { to throw \\"it\\"; }");', false],
  ["__VnoInFunc_try_get(__SYM__throw);", false],
])("whether the C++ %j needs exceptions", (code, needs) => expect(usesExceptions(code)).toBe(needs));
