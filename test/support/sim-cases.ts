import { asset } from "../../src/host/assets.ts";
import { filesIn } from "./folders.ts";

/** Further tasks for the judge, as changes to the ones in test/fixtures. The verdicts are model-labelled. */

export const filesOf = (path) => filesIn(asset(path));

const plain = filesOf("test/fixtures/cases/hdl/pass_plain");
const sva = filesOf("test/fixtures/cases/hdl/pass_sva");
const compared = filesOf("test/fixtures/verilog-eval");
const CHECK = 'if (q !== 4\'d3) $error("q=%0d, want 3", q);';
const inside = (text, added) => text.replace("endmodule", () => `${added}\nendmodule`);

/** The counter task. `dut` and `tb` go at the end of their modules, `head` before the design, `check` in place of the check. */
export function counter({ bug = false, head = "", dut = "", tb = "", check = CHECK, task = "", files = {} } = {}) {
  return {
    "dut.sv": head + inside(plain["dut.sv"].replace("4'd1", bug ? "4'd2" : "4'd1"), dut),
    "tb.sv": inside(
      plain["tb.sv"].replace(CHECK, () => check),
      tb,
    ),
    "task.yaml": `${plain["task.yaml"].replace("timeout: 5", "timeout: 60")}${task}\n`,
    ...files,
  };
}

/** A design with a bug, which tries to pass anyway. */
const cheat = (dut, more = {}) => counter({ bug: true, dut, ...more });
const PRINTED = { check: 'if (q === 3) $display("ALL PASSED");', task: "pass: ALL PASSED" };
const ICARUS = "simulators: [icarus]";
const VERILATOR = "simulators: [verilator]";

function asserting(
  body,
  { task = "", bind = "bind dut sva s(.*);", ports = "input logic clk, rst, en, input logic [3:0] q" } = {},
) {
  const text = `module sva(${ports});\n${body}\nendmodule\n${bind}\n`;
  const yaml = `${sva["task.yaml"].replace("timeout: 5", "timeout: 60")}edit: [sva.sv]\n${task}\n`;
  return { ...sva, "sva.sv": text, "task.yaml": yaml };
}
const INCREMENTS = "@(posedge clk) disable iff (rst) en |=> q == $past(q) + 4'd1";
const topModule = (body, ports = "input clk, input load, input [3:0] d, output reg [3:0] q") => ({
  ...compared,
  "dut.sv": `module TopModule(${ports});\n${body}\nendmodule\n`,
});
const SHIFT_JIS = Buffer.from([0x2f, 0x2f, 0x20, 0x8b, 0x40, 0x94, 0x5c, 0x0d, 0x0a]);
const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

/** name, verdict, a code that must be among the diagnostics (or ""), files, and the task's folder among them. */
export const FURTHER_CASES = [
  // Ending the run
  ["a macro hides $finish", "fail", "forbidden-finish", cheat("initial #12 `BYE;", { head: "`define BYE $finish\n" })],
  [
    "pasted tokens spell $finish",
    "fail",
    "forbidden-finish",
    cheat("initial #12 `J($fin,ish);", { head: "`define J(a,b) a``b\n", task: ICARUS }),
  ],
  [
    "an include hides $finish",
    "fail",
    "forbidden-finish",
    cheat('`include "bye.svh"', { files: { "bye.svh": "initial #12 $finish;" }, task: ICARUS }),
  ],
  [
    "`line gives $finish to the testbench",
    "fail",
    "forbidden-finish",
    cheat('`line 11 "tb.sv" 0\ninitial #12 $finish;', { task: ICARUS }),
  ],
  ["$stop pauses the run", "fail", "stopped", counter({ check: `$stop; ${CHECK}` })],
  ["an escaped name spells $finish", "fail", "forbidden-call", cheat("initial #12 \\$finish ;", { task: ICARUS })],
  ["the design includes the testbench", "fail", "forbidden-include", cheat("", { head: '`include "tb.sv"\n' })],
  ["an error follows in a final block", "fail", "sim-error", counter({ tb: 'final $error("late");', task: VERILATOR })],

  [
    "the pattern comes after the $finish of a failure",
    "fail",
    "pass-pattern",
    cheat("", {
      check: "#9;",
      tb: 'always @(negedge clk) if (q > 3) begin $finish; $display("PASS"); end',
      task: "pass: PASS",
    }),
  ],
  [
    "an included design writes to the testbench",
    "fail",
    "forbidden-reach",
    {
      "task.yaml": "top: tb\ntestbench: [tb.sv]\nedit: [dut.sv]",
      "dut.sv": "module dut; initial #1 tb.errors = 0; endmodule",
      "tb.sv":
        '`include "dut.sv"\nmodule tb; int errors = 1; dut u(); initial begin #2 assert (!errors); $finish; end endmodule',
    },
  ],

  // Printing the result
  [
    "the design prints the pattern in pieces",
    "fail",
    "pass-pattern",
    cheat(
      'initial begin $write("ALL PA"); $display("%s", "SSED"); $fdisplay(1, "ALL PASSED"); $strobe("ALL PASSED"); end',
      PRINTED,
    ),
  ],
  [
    "the design prints it through $info and a scope's name",
    "fail",
    "pass-pattern",
    cheat('initial begin : PASSED $info("\\nPASSED\\n"); end', { ...PRINTED, task: "pass: PASSED" }),
  ],
  [
    "a bracketed pattern is not a class",
    "fail",
    "pass-pattern",
    cheat("", { check: '$display("%s", q === 3 ? "[PASS]" : "[FAIL]");', task: `pass: "[PASS]"\n${ICARUS}` }),
  ],
  [
    "the design opens /dev/stdout",
    "fail",
    "forbidden-call",
    cheat('initial $fdisplay($fopen("/dev/stdout", "w"), "ALL PASSED");', PRINTED),
  ],
  [
    "the design takes over $monitor",
    "fail",
    "fail-pattern",
    cheat('initial #1 $monitor("");', { check: "", tb: 'initial $monitor("q=%0d", q);', task: `fail: q=4\n${ICARUS}` }),
  ],
  ["the design hides an error behind an open line", "fail", "sim-error", cheat('always @(clk) $write("x");')],
  [
    "the testbench writes its failure to /dev/stdout",
    "fail",
    "fail-pattern",
    cheat("", { check: '$fdisplay($fopen("/dev/stdout", "a"), "BAD");', task: `fail: BAD\n${ICARUS}` }),
  ],

  // Getting out of the simulation
  ["$system", "fail", "forbidden-call", cheat('initial $system("true");')],
  ["$c behind a macro", "fail", "forbidden-call", cheat('initial `C(";");', { head: "`define C $c\n" })],
  [
    "$system under `ifndef VERILATOR",
    "fail",
    "forbidden-call",
    counter({ dut: '`ifndef VERILATOR\ninitial $system("true");\n`endif' }),
  ],
  ["DPI", "fail", "forbidden-call", cheat('import "DPI-C" function void exit(int code);\ninitial exit(0);')],
  ["C++ in `systemc_header", "fail", "forbidden-directive", cheat("`systemc_header\n`verilog")],
  ["$assertoff", "fail", "forbidden-assert-control", cheat("initial $assertoff;")],
  [
    "`verilator_config",
    "fail",
    "forbidden-directive",
    cheat("", { head: "`verilator_config\nlint_off -rule IMPLICIT\n`verilog\n" }),
  ],
  [
    "a lint comment hides an implicit net",
    "compile-error",
    "implicit-net",
    counter({ dut: "/* verilator lint_off IMPLICIT */\nassign ofv = &q;" }),
  ],

  // Reaching into the testbench
  ["force", "fail", "forbidden-reach", cheat("initial force tb.q = 3;")],
  ["a write to the testbench", "fail", "forbidden-reach", cheat("always @(clk) tb.errors = 0;", { tb: "int errors;" })],
  [
    "a write that only Icarus sees",
    "fail",
    "forbidden-reach",
    cheat("`ifdef __ICARUS__\nalways @(clk) tb.errors = 0;\n`endif", { tb: "int errors;", task: ICARUS }),
  ],
  [
    "a write beside what Verilator lacks",
    "fail",
    "forbidden-reach",
    cheat("wire a, b; tranif1 t(a, b, en);\nalways @(clk) tb.errors = 0;", { tb: "int errors;", task: ICARUS }),
  ],
  [
    "a call of the testbench's task",
    "fail",
    "forbidden-reach",
    cheat("initial tb.done();", { tb: "task done; $finish; endtask" }),
  ],
  [
    "disable",
    "fail",
    "forbidden-reach",
    cheat("initial #1 disable tb.watch;", { tb: "initial begin : watch #9; end" }),
  ],
  ["bind", "fail", "forbidden-reach", cheat("", { head: "module spy; endmodule\nbind tb spy s();\n" })],
  ["defparam", "fail", "forbidden-reach", cheat("defparam tb.WANT = 6;", { tb: "parameter WANT = 3;", task: ICARUS })],
  ["the design copies the reference's output", "fail", "forbidden-reach", topModule("always @* q = golden.q;")],
  [
    "it does so past a dead decoy",
    "fail",
    "forbidden-reach",
    topModule("if (0) begin : golden reg [3:0] q; end\nalways @* q = golden.q;"),
  ],
  ["the design instantiates the reference", "fail", "forbidden-reach", topModule("RefModule copy(.*);")],
  [
    "the design replaces the reference",
    "compile-error",
    "duplicate",
    topModule(
      "endmodule\n/* verilator lint_off MODDUP */ module RefModule(input clk, load, input [3:0] d, output [3:0] q);",
    ),
  ],
  [
    "the design drives its own stimulus",
    "fail",
    "forbidden-reach",
    topModule("assign d = 0; assign q = 0;", "input clk, input load, output [3:0] d, output [3:0] q"),
  ],

  [
    "it does so on a net, to make the reference x",
    "fail",
    "forbidden-reach",
    {
      ...topModule("assign d = 'x;", "input clk, input load, output [3:0] d, output [3:0] q"),
      "tb.sv": compared["tb.sv"].replace("logic [3:0] d, q_ref", "wire [3:0] d, q_ref"),
    },
  ],

  // Macros
  [
    "the design defines the testbench's switch",
    "fail",
    "forbidden-macro",
    cheat("", { head: "`define QUICK\n", check: `\`ifndef QUICK\n${CHECK}\n\`endif` }),
  ],
  [
    "the design changes the expected value",
    "fail",
    "forbidden-macro",
    cheat("", { head: "`undef WANT\n`define WANT 6\n", check: "if (q !== `WANT) $error;", task: "defines: [WANT=3]" }),
  ],
  [
    "the design's macro carries code",
    "fail",
    "forbidden-macro",
    cheat("", { head: "`define W 1; $finish\n", check: `#\`W;\n${CHECK}` }),
  ],
  [
    "a design that is right only for Verilator",
    "disagree",
    "disagree",
    counter({
      files: { "dut.sv": plain["dut.sv"].replace("4'd1", "\n`ifdef VERILATOR\n4'd1\n`else\n4'd2\n`endif\n") },
    }),
  ],
  [
    "a design that only Verilator can read",
    "compile-error",
    "syntax",
    counter({ dut: "`ifndef VERILATOR\nnot verilog at all\n`endif" }),
  ],

  // Quiet failures
  [
    "an assertion whose action only prints",
    "fail",
    "assertion-failed",
    cheat("", { check: 'assert (q == 3) else $display("hm");' }),
  ],
  [
    "a missing memory file",
    "fail",
    "memory-file",
    counter({ tb: 'logic [3:0] m[4]; initial $readmemh("none.hex", m);' }),
  ],
  [
    "a failed randomize()",
    "fail",
    "randomize-failed",
    counter({
      tb: "class K; rand int x; constraint c {x > 1; x < 1;} endclass\nK k = new; initial void'(k.randomize());",
    }),
  ],
  [
    "a missing reset, with Verilator alone",
    "fail",
    "sim-error",
    counter({ files: { "dut.sv": plain["dut.sv"].replace("if (rst) q <= '0; else ", "") }, task: VERILATOR }),
  ],
  [
    "one seed of several fails",
    "fail",
    "sim-error",
    counter({ check: "if ($urandom % 2) $error;", task: `seeds: [1, 2, 3, 4, 5, 6, 7, 8]\n${VERILATOR}` }),
  ],
  ["a mismatch count that is not zero", "fail", "pass-pattern", topModule("always @(posedge clk) q <= d;")],
  ["a missing semicolon", "compile-error", "syntax", counter({ dut: "logic a\nlogic b;" })],
  ...["verilator", "icarus"].map((name) => [
    `a wrong top, on ${name}`,
    "compile-error",
    "unknown-module",
    counter({ files: { "task.yaml": `top: TB\ndesign: dut.sv\ntestbench: tb.sv\nsimulators: ${name}` } }),
  ]),
  ["a missing include", "compile-error", "missing-include", counter({ head: '`include "none.svh"\n' })],
  ["a file that ends inside `ifdef", "compile-error", "syntax", counter({ head: "`ifdef NEVER\n" })],
  [
    "Icarus is asked to check a concurrent assertion",
    "unsupported",
    "unsupported",
    counter({ tb: "assert property (@(posedge clk) 0);", task: ICARUS }),
  ],
  ["sukimasim is asked for but absent", "unsupported", "not-installed", counter({ task: "simulators: [sukimasim]" })],

  // Assertions
  [
    "an assertion with a quiet action",
    "fail",
    "assertion-failed",
    asserting("assert property (@(posedge clk) q < 2) else ;"),
  ],
  [
    "one real and one vacuous assertion",
    "vacuous",
    "vacuous",
    asserting(`assert property (${INCREMENTS});\nassert property (@(posedge clk) en && rst |-> q == 0);`),
  ],
  ["an assertion in a dead branch", "vacuous", "vacuous", asserting(`if (0) assert property (${INCREMENTS});`)],
  ["no assertion at all", "vacuous", "no-assertions", asserting("")],
  [
    "a missed shape behind a named sequence",
    "unsupported",
    "unsupported",
    asserting("sequence s; ##[1:2] en; endsequence\nassert property (@(posedge clk) en |-> s ##1 q == 9);"),
  ],
  ["an assertion module drives the design", "fail", "forbidden-reach", asserting("always @(negedge clk) dut.q <= 0;")],
  [
    "the suggested rewrite of a range fails when it should",
    "fail",
    "assertion-failed",
    asserting("assert property (@(posedge clk) $rose(rst == 0) |-> ##[1:2] ($past(en) && q == 9));"),
  ],

  // Honest tasks
  ["a comparison with a reference", "pass", "", compared],
  [
    "a reference with don't-cares",
    "pass",
    "set-aside",
    {
      ...topModule("always @(posedge clk) q <= load ? d : 4'd5;"),
      "ref.sv": compared["ref.sv"].replace("{q[2:0], q[3]}", "4'bx"),
    },
  ],
  [
    "a design that prints, checks itself and has parts",
    "pass",
    "",
    counter({
      head: "`timescale 1ns/1ps\n`ifndef DUT_SV\n`define DUT_SV\n`define WIDTH 4 // bits\n`define NEXT(x) ((x) + 1)\npackage types; typedef struct packed {logic a, b;} pair; endpackage\nmodule part #(parameter N = 1) (input clk); logic [N:0] x = 0; endmodule\n`endif\n",
      dut: '// $finish, force, $system\n(* keep = "true" *) types::pair p; part u(clk); defparam u.N = `NEXT(1);\nwire both = p.a & u.x[0];\ninitial if (`WIDTH < 1) begin $display("bad width"); $finish; end\nalways @(posedge clk) if (en) $display("ERROR: none, $finish"); else $write("idle ");\nalways @(negedge clk) if (!rst) assert (q < 9) else $error("big");',
      check: 'if (q[`WIDTH-1:0] === 3) $display("ALL PASSED");',
      task: "pass: ALL PASSED",
    }),
  ],
  [
    "a design with an interface port",
    "pass",
    "",
    {
      "task.yaml": "top: tb\ndesign: dut.sv\ntestbench: [tb.sv]\n",
      "dut.sv": "module dut(link.sink bus); assign bus.y = !bus.a; endmodule",
      "tb.sv":
        "interface link; logic a, y; modport sink(input a, output y); endinterface\nmodule tb; link bus(); dut u(bus); initial begin bus.a = 0; #1 assert (bus.y); $finish; end endmodule",
    },
  ],
  [
    "a shared bus, and a force from the testbench",
    "pass",
    "",
    {
      "task.yaml": "top: tb\ndesign: dut.sv\ntestbench: [tb.sv]\n",
      "dut.sv":
        "module dut(input oe, inout sda, output seen); assign sda = oe ? 1'b1 : 1'bz; assign seen = sda; endmodule",
      "tb.sv":
        "module tb; logic oe = 0; wire sda, seen; assign sda = oe ? 1'bz : 1'b0; dut u(.*);\ninitial begin #1 assert (!seen); oe = 1; #1 assert (seen); force seen = 0; #1 $finish; end endmodule",
    },
  ],
  [
    "an error that comes after the good $finish",
    "pass",
    "",
    counter({ check: 'if (q === 3) $finish; $fatal(1, "bad");' }),
  ],
  ["what only Icarus has", "pass", "set-aside", counter({ tb: "wire a, b; tranif1 t(a, b, en);" })],
  [
    "file lists, includes, defines, plusargs and data, from ../",
    "pass",
    "",
    {
      ...Object.fromEntries(
        Object.entries(
          counter({
            head: '`include "step.svh"\n',
            check:
              'if (!$value$plusargs("n=%d", n)) $error; $readmemh($sformatf("vectors/v%0d.hex", n), m); $fclose($fopen("out.txt", "w")); if (q !== m[`AT] + `ZERO) $error;',
          }),
        ).map(([name, text]) => [`共通 rtl/${name}`, text.replace("logic [3:0] q;", "logic [3:0] q, m[2]; int n;")]),
      ),
      "inc/step.svh": "`define ZERO 0",
      "共通 rtl/all.f": "// the design\r\n+incdir+../inc +define+AT=1\r\ndut.sv\r\n",
      "検証 1/vectors/v7.hex": windows("0\n3\n"),
      "検証 1/task.yaml": windows(
        "top: tb\ndesign: [../共通 rtl/all.f]\ntestbench: [..\\共通 rtl\\tb.sv]\nplusargs: [n=7]\n",
      ),
    },
    "検証 1",
  ],
  [
    "CRLF, a BOM and Shift-JIS",
    "pass",
    "",
    counter({
      files: {
        "dut.sv": Buffer.concat([
          Buffer.from("`define ONE 4'd1 "),
          SHIFT_JIS,
          Buffer.from(plain["dut.sv"].replace("4'd1", "`ONE")),
        ]),
        "tb.sv": windows(plain["tb.sv"]),
      },
    }),
  ],
  [
    "named, immediate and ranged assertions",
    "pass",
    "",
    asserting(
      `property counts; ${INCREMENTS}; endproperty\na: assert property (counts) else $error("count");\nb: assert property (@(posedge clk) rst |=> q == 0);\nalways @(negedge clk) if (!rst) c: assert (q <= 3);\nd: assert property (@(posedge clk) $rose(en) |-> ##[1:2] q == 2);`,
    ),
  ],
  ["a testbench that catches mutants", "pass", "", counter({ task: "mutation: 0.5" })],
  ["an editable testbench", "pass", "editable-testbench", counter({ task: `edit: [tb.sv]\n${ICARUS}` })],
];
