import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { failureIn } from "../../../src/workbench/judge/bench/failure-words.ts";
import { surveyBench } from "../../../src/workbench/judge/bench/survey.ts";
import { instrument } from "../../../src/workbench/judge/instrument/instrument.ts";
import { programTexts } from "../../../src/workbench/judge/instrument/program.ts";
import { expectsUnknowns } from "../../../src/workbench/judge/rules/opinions.ts";
import { isDeclaration, proceduresOf } from "../../../src/workbench/judge/source/statements.ts";
import { task, unitOf } from "../../support/unit.ts";

const moduleOf = (items) =>
  unitOf(
    "module dut(input en, output q); endmodule",
    `module tb; int errors, n; dut u(.en(go), .q); ${items} endmodule`,
  );
const survey = (items) => surveyBench(moduleOf(items), task);

/** The labels are model-labelled. */
describe("a printed line", () => {
  const WHEN = {
    always: (print) => `initial begin ${print} #1 go = 1; end`,
    late: (print) => `initial begin #100; ${print} end`,
    guarded: (print) => `initial if (q) ${print}`,
    failed: (print) => `initial if (q !== want) ${print}`,
  };
  /** `line` is the format with its values filled in. */
  function fails(when, format, values, line) {
    const print = `$display("${format}"${values && `, ${values}`});`;
    return (
      failureIn(line, survey(`${WHEN[when](print)} initial if (q) begin errors++; n++; end`).speakers) !== undefined
    );
  }

  test.each([
    ["always", "TEST FAILED", true],
    ["always", "ERROR: lines like this one mean trouble", false],
    ["always", "=== TIMEOUT ===", false],
    ["always", "Scenario: 3 errors in a row", false],
    ["always", "time a b error", false],
    ["late", "TIMEOUT", true],
    ["late", "Simulation timed out!", true],
    ["late", "errors: 0, failed: 0, fatal: 0, no timeout", false],
    ["guarded", "===========Error===========", true],
    ["guarded", "Missmatch! Applied: 1", true],
    ["guarded", "*** TC 1 NOT successful", true],
    ["guarded", "TEST_FAILED", true],
    ["guarded", "結果: 不一致", true],
    ["guarded", "Output 'err' has no mismatches.", false],
    ["guarded", "error flag raised", false],
    ["guarded", "Error detected as expected", false],
    ["guarded", "PASS: the write failed", false],
    ["guarded", "100 vectors without errors", false],
    ["guarded", "error-free", false],
    ["guarded", "reading fail.hex", false],
    ["guarded", "q is wrong", false],
    ["failed", "q is wrong", true],
    ["failed", "error flag not set as expected", true],
    ["failed", "q changed", false],
  ])("%s, %j: %s", (when, text, expected) => {
    expect(fails(when, text, "", text)).toBe(expected);
  });

  test.each([
    ["always", "%02d errors detected", "errors", "07 errors detected", "00 errors detected"],
    ["always", "Errors: %d", "sb.count()", "Errors:          3", "Errors:          0"],
    ["always", "errors: %d", "errors", "errors: x", "errors: 0"],
    ["always", "err_cnt=%h", "errors", "err_cnt=0000000a", "err_cnt=00000000"],
    ["always", "Passed: %0d Failed: %0d", "9, n", "Passed: 9 Failed: 1", "Passed: 9 Failed: 0"],
    ["always", "PASS %0d FAIL %0d", "9, n", "PASS 0 FAIL 9", "PASS 9 FAIL 0"],
    ["always", "%0d passed %0d failed", "9, n", "0 passed 9 failed", "9 passed 0 failed"],
    ["always", "pass/fail: %0d/%0d", "9, n", "pass/fail: 9/1", "pass/fail: 9/0"],
    ["always", "%0d /100 failures", "n", "4 /100 failures", "0 /100 failures"],
    ["always", "Mismatches: %0d in %0d", "n, 9", "Mismatches: 1 in 9", "Mismatches: 0 in 9"],
    ["always", "error=%0d", "errors", "error=1", "error=0"],
    ["always", "%0d/16 tests passed", "n", "15/16 tests passed", "16/16 tests passed"],
    ["always", "Passed: %0d  Total: %0d", "n, 9", "Passed: 8  Total: 9", "Passed: 9  Total: 9"],
    ["always", "Pass rate: %0.1f%%", "n", "Pass rate: 99.9%", "Pass rate: 100.0%"],
    ["always", "%s", 'q ? "ok" : "BAD"', "1 + 2 = 4 BAD", "1 + 2 = 3 ok"],
    ["always", "エラー数: %0d", "n", "エラー数: 2", "エラー数: 0"],
    ["always", "[TB:%s]", 'n ? "FAIL" : "PASS"', "[TB:FAIL]", "[TB:PASS]"],
    ["always", "Test %0d %s", "n, s", "Test 0 FAILED", "Test 0 PASSED"],
    ["always", "%s", "s", "[100] ERROR: 0 != 1", "Running error_injection"],
    ["always", "%s", "s", "ERROR carry lost", "state: ERROR"],
  ])("%s, %j of %s: fails as %j, and not as %j", (when, format, values, bad, good) => {
    expect([fails(when, format, values, bad), fails(when, format, values, good)]).toEqual([true, false]);
  });

  test.each([
    ["guarded", "error=%b", "error", "error=1", false],
    ["late", "error: %b", "u.error", "error: 1", false],
    ["always", "Injected errors: %0d", "n", "Injected errors: 3", false],
    ["always", "Test %0d/9 passed", "n", "Test 1/9 passed", false],
    ["always", "%s", "state.name()", "ERROR", false],
    ["failed", "ERROR: %0d", "q", "ERROR: 0", true],
    ["guarded", "Test %0d failed", "n", "Test 0 failed", true],
  ])("%s, %j of %s, as %j: %s", (when, format, values, line, expected) => {
    expect(fails(when, format, values, line)).toBe(expected);
  });

  test("any count above zero fails, and zero never does", () => {
    const { speakers } = survey('initial $display("%s", s);');
    const form = fc.constantFrom(
      "# errors",
      "Errors: #",
      "error count = #",
      "with # mismatches.",
      "num_fails=#",
      "# test(s) run, # error(s)",
    );
    fc.assert(
      fc.property(form, fc.oneof(fc.constant(0), fc.nat()), fc.nat(9), (text, count, pad) => {
        const line = text.replace(/#(?!.*#)/, `${" ".repeat(pad)}${count}`).replace("#", "5");
        expect(failureIn(line, speakers) !== undefined, line).toBe(count > 0);
      }),
      { seed: 1 },
    );
  });
});

test.each([
  ["initial if (q !== 1) $finish;", "failed"],
  ["initial if (q === 1) ; else $stop;", "failed"],
  ["initial if (errors > 0) $stop;", "failed"],
  ["initial begin wait (error); $stop; end", "failed"],
  ['initial begin #9 $display("TIMEOUT"); $finish; end', "failed"],
  ["initial if (errors == 0) $stop;", "good"],
  ["always @(posedge clk) if (done) $stop;", "good"],
  ['initial if (q == 1) begin $display("PASSED"); $stop; end', "good"],
  ['initial if ($fscanf(f, "%d", n) != 1) $finish;', "input"],
  ['initial begin f = $fopen("v"); if (f == 0) $finish; end', "setup"],
  ["always @(posedge clk) if (cycle > 99) $finish;", "timer"],
  ["initial if (q > 9) $stop;", "unclear"],
  ["parameter ON = 1; initial if (ON) #9 $finish;", "plain"],
])("the exit of %j is %s", (items, sense) => {
  expect(survey(items).exits.map((exit) => exit.sense)).toEqual([sense]);
});

test.each([
  ["initial begin @(posedge rst_n); repeat (9) @(posedge clk); $finish; end", "timer"],
  ["initial begin go = 1; #9 $finish; end", "stimulus"],
  ["initial begin go = 1; wait (q); $finish; end", "sequence"],
  ["initial begin #9 assert (q); $finish; end", "sequence"],
])("the thread of %j is a %s", (items, thread) => {
  expect(survey(items).exits.map((exit) => exit.thread)).toEqual([thread]);
});

test.each([
  ['initial begin errors = q == 1 ? errors : errors + 1; if (errors) $display("FAIL"); end', ["errors"]],
  ['initial if (valid) if (q !== 1) if (n < 9) $error("q");', ["q"]],
  ['initial if (q === 1) n++; else if (n < 9) $error("q");', ["q"]],
  ["initial check(q); task check(v); if (!v) oops; endtask task oops; $fatal; endtask", ["!"]],
  ["initial assert (c.randomize());", []],
  ["parameter N = 1; initial if (N < 1) $fatal;", []],
  ["reg A; initial if (A < 1) $fatal; endmodule module other; parameter A = 1;", ["A"]],
  ['initial #99 $fatal(1, "late");', []],
  ["initial assert (q) else $warning;", []],
  ["localparam W = f(1); function int f(int v); if (v < 0) $error; endfunction", []],
])("the checks of %j start with %j", (items, starts) => {
  expect(
    survey(items)
      .checks.filter(({ isReadout }) => !isReadout)
      .map(({ statement }) => statement.own[0].text),
  ).toEqual(starts);
});

test.each([
  ["assign want = go ? 1 : 'x; wire same = q === want;", true],
  ["initial if (q !== 1'bx) $error;", true],
  ["initial begin go = 'x; if (q !== 1) $error; end", false],
  ["assign want = 'x; initial if (q != want) $error;", false],
])("%j expects x: %s", (items, expected) => {
  expect(expectsUnknowns(moduleOf(items))).toBe(expected);
});

test.each([
  ["string s = q ? a : b;", true],
  ["pkg::box #(8) [1:0] b = new;", true],
  ["a[i].b = c;", false],
  ["pkg::log(a);", false],
  ["return a;", false],
])("%j is a declaration: %s", (text, expected) => {
  expect(isDeclaration(proceduresOf(moduleOf(`initial ${text}`).parts.at(-1))[0].statements[0])).toBe(expected);
});

const { statement } = fc.letrec((tie) => {
  const inner = tie("statement");
  const filled = (text) => fc.tuple(inner, inner).map(([a, b]) => text.replace("A", () => a).replace("B", () => b));
  const forms = [
    "begin A B end",
    "begin : b A end : b",
    "if (q != 1) begin A end else B",
    "fork A B join_any",
    "#1 A",
    "@(posedge clk) A",
    "forever A",
    "case (q) 0, 1: A default B endcase",
    "do A while (q);",
    "begin l: assert (q) else A end",
  ];
  const simple = fc.constantFrom(
    "errors++;",
    "$finish;",
    '$display("ERROR %d", q);',
    '$strobe("FAIL");',
    "$fatal;",
    "t;",
  );
  return { statement: fc.oneof({ maxDepth: 4 }, simple, ...forms.map(filled)) };
});

test("each statement is read to its end, and its instrumented blocks still balance", () => {
  fc.assert(
    fc.property(statement, (text) => {
      const unit = moduleOf(`initial ${text} task t; $stop; endtask`);
      const part = unit.parts.at(-1);
      const [first, second] = proceduresOf(part);
      expect([part.tokens[first.statements[0].last + 1].text, second.name]).toEqual(["task", "t"]);
      const made = programTexts(instrument(unit, task, "secret")).get(part.name);
      expect(made.match(/\bbegin\b/g).length).toBe(made.match(/\bend\b/g).length);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a long chain of else if is read without deep recursion, to its last print", () => {
  const chain = Array.from({ length: 3000 }, (_, at) => `if (q == ${at}) n = 1; else`).join("\n");
  expect(survey(`initial ${chain} $display("ERROR");`).speakers).toHaveLength(1);
});

test("unknown words under a failed comparison earn a warning, unless they say that all is well", () => {
  const isUnread = (text) => survey(`initial if (q !== want) $display("${text}");`).speakers[0].isUnread;
  expect(["q changed", "OK, q changed"].map(isUnread)).toEqual([true, false]);
});
