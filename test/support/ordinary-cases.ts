import { counter } from "./sim-cases.ts";

/** Testbenches in everyday styles, in the form of FURTHER_CASES. The verdicts are model-labelled. */

const ICARUS = "simulators: [icarus]";
const VERILATOR = "simulators: [verilator]";
const CLOCK = "always #5 clk = ~clk;";
const START = "repeat (2) @(negedge clk); rst = 0; en = 1; repeat (3) @(negedge clk);";
const CHECK = 'if (q !== 3) $error("q");';
const COUNT = "if (q !== 3) errors++;";
/** With the bug, q is always even. */
const HANG = "wait (q == 7);";

/** A testbench for the counter. Each of `lines` is a line of its own, from line 2. It runs on Icarus unless `task` says. */
export function bench(lines, { task = ICARUS, ...more } = {}) {
  const head =
    "module tb; logic clk = 0, rst = 1, en = 0; wire [3:0] q; int errors = 0, n = 0, f; bit ok; string s; dut u(.*);";
  return { ...counter({ task, ...more }), "tb.sv": [head, ...lines, "endmodule\n"].join("\n") };
}
const main = (body, ...others) => [CLOCK, `initial begin ${START} ${body} end`, ...others];

/** The testbench passes a good design, and gives `verdict` with `code` for one with the bug. */
const both = (name, verdict, code, lines, more = {}) => [
  [`${name}, on a good design`, "pass", "", bench(lines, more)],
  [name, verdict, code, bench(lines, { ...more, bug: true })],
];
const prints = (name, body, ...others) => both(name, "fail", "printed-failure", main(`${body} $finish;`, ...others));
const withKey = (key) => ({ task: `${ICARUS}\n${key}` });
const DOUBTFUL = "grant: assert property (@(posedge clk) en |=> rst |-> q == 0);";
const TRAN = "wire a, b; tranif1 t(a, b, en);";
const UNDRIVEN = { "dut.sv": "module dut(input logic clk, rst, en, output logic [3:0] q); endmodule" };

export const ORDINARY_CASES = [
  // Printed failures
  ...prints("a verdict in pieces", '$write("count: "); if (q === 3) $write("ok"); else $write("FAIL"); $display;'),
  ...prints("a verdict in a string", 'if (q === 3) s = "PASSED"; else s = "FAILED"; $display("Result: %s", s);'),
  ...prints(
    "a logging task",
    'if (q !== 3) log("q is a mismatch");',
    'task log(string s); $display("[tb] %s", s); endtask',
  ),
  ...prints("a task that fails", "if (q !== 3) fail;", 'task fail; $display("there was an error"); endtask'),
  ...prints("a log file", 'f = $fopen("run.log", "w"); if (q !== 3) $fdisplay(f, "ERROR q=%0d", q);'),
  ...prints("a strobe", 'if (q !== 3) $strobe("ERROR q=%0d", q); #1'),
  ...prints("colours", 'if (q !== 3) $display("\\033[31mFAIL\\033[0m");'),
  ...prints("a ratio", 'if (q === 3) n++; $display("%0d/1 tests passed", n);'),
  ...prints("a count in a table", `${COUNT} $display("RUN BAD"); $display("%3d %3d", 1, errors);`),
  ...prints("a PASSED that is left out", `${COUNT} if (errors == 0) $display("PASSED");`),
  ...prints("a flag that is shown", 'ok = 1; if (q !== 3) ok = 0; $display("ok = %b", ok);'),
  ...prints(
    "a flag that comparisons are folded into",
    'ok = 1; ok &= q === 3; ok &= en === 1; $display("all = %b", ok);',
  ),
  ...prints("a flag that is folded by name", 'assert (q > 0); ok = 1; ok = ok && (q == 3); $display("%b", ok);'),
  ...prints("a flag that is one comparison", 'ok = q === 3; $display("q=%0d ok=%b", q, ok);'),
  ...prints("a sum of comparisons in a table", 'errors += (q !== 3); $display("%3d %3d", 1, errors);'),
  ...both(
    "a queue of bad vectors",
    "fail",
    "printed-failure",
    [
      "int bad[$];",
      ...main('if (q !== 3) bad.push_back(q); foreach (bad[i]) $display("vector %0d", bad[i]); $finish;'),
    ],
    { task: VERILATOR },
  ),
  ...prints("a default that complains", 'case (q) 3: ; default: $display("unexpected value %0d", q); endcase'),
  [
    "a default of a trace, and a flag that models the design",
    "pass",
    "",
    bench([
      "bit match;",
      ...main(
        `${CHECK} case (q) 0: $display("nop"); default: $display("illegal opcode"); endcase` +
          ' match = q == 9; $display("%b", match); $finish;',
      ),
    ]),
  ],
  [
    "a flag that is polled",
    "pass",
    "",
    bench(main(`${CHECK} while (!ok) begin @(negedge clk); ok = q == 8; $display("ok=%b", ok); end $finish;`)),
  ],
  [
    "a flag that a negative test wants to be false",
    "pass",
    "",
    bench(main('ok = q === 9; $display("ok=%b", ok); if (ok) $error("accepted"); $finish;')),
  ],
  ...both("an error count as Icarus's exit code", "fail", "sim-error", main(`${COUNT} $finish_and_return(errors);`), {
    task: "",
  }),
  ...both(
    "a choice of exit codes",
    "fail",
    "sim-error",
    main("if (q > 2 && q < 4) $finish_and_return(0); else $finish_and_return(1'b1);"),
  ),
  [
    "an exit code from the design",
    "fail",
    "forbidden-finish",
    {
      ...bench(main(`${CHECK} $finish;`)),
      "dut.sv": UNDRIVEN["dut.sv"].replace("endmodule", "initial $finish_and_return(0); endmodule"),
    },
  ],
  ["an exit code that is always 0", "weak", "no-checks", bench(main("$finish_and_return(0);"))],
  [
    "a design with delays takes the testbench's timescale",
    "pass",
    "",
    {
      "dut.sv": "module dut(input a, output y); assign #2 y = ~a; endmodule",
      "tb.sv": `\`timescale 1 ns / 10 ps
        module tb; logic a = 0; wire y; dut u(.*);
        initial begin #5 a = 1; #1 assert (y === 1); #2 assert (y === 0); end endmodule`,
      "task.yaml": "top: tb\ndesign: [dut.sv]\ntestbench: [tb.sv]\n",
    },
  ],
  ...both("an unset flag", "fail", "printed-failure", [
    "reg failed;",
    ...main('if (q !== 3) failed = 1; if (failed) $display("FAIL"); $finish;'),
  ]),
  ...both("an unset message", "fail", "printed-failure", [
    "reg [255:0] why;",
    ...main('if (q < 3 || q > 3) $sformat(why, "q=%0d", q); if (why[7:0]) $display("FAIL %0s", why); $finish;'),
  ]),
  ...[
    ["an x behind an unset message", 'if (q != 3) $sformat(why, "q=%0d", q); if (why != 0) $display("FAIL");'],
    ["an unset flag that a good design must set", 'if (q === 3) why = 1; if (!why) $display("FAIL");'],
    ["an unset count", 'if (q !== 3) why = why + 1; if (why != 0) $display("FAIL");'],
    ["an unset message that is expected", 'if (q === 3) $sformat(why, "3"); if (why != "3") $display("FAIL");'],
  ].map(([name, body]) => [
    name,
    "fail",
    "unknown-check",
    { ...bench(["reg [255:0] why;", ...main(`${body} $finish;`)]), ...UNDRIVEN },
  ]),
  ...both("a divided clock", "fail", "printed-failure", [
    "wire clk_div2 = q[0];",
    ...main('if (clk_div2 !== 1) $display("FAIL"); $finish;'),
  ]),
  [
    "a comparison with z, beside a check",
    "pass",
    "unknown-check",
    bench(main(`if (q != 4'bz) $error("z"); ${CHECK} $finish;`)),
  ],
  ["a comparison with z, alone", "weak", "no-checks", bench(main(`if (q != 4'bz) $error("z"); $finish;`))],
  ...prints("a PASSED with no else", 'assert (q > 0); if (q === 3) $display("TEST PASSED");'),
  [
    "words that airlab does not know",
    "pass",
    "unread-report",
    bench(main('assert (q > 0); if (q !== 3) $display("hm"); $finish;'), { bug: true }),
  ],
  [
    "a PASSED that is only verbose",
    "pass",
    "",
    bench(main(`${CHECK} if (verbosity == 1) $display("passed"); $finish;`).toSpliced(0, 0, "int verbosity;")),
  ],
  [
    "a remark with the word passed",
    "pass",
    "",
    bench(main(`${CHECK} if (q == 4) $display("It passed, but late"); $finish;`)),
  ],
  ...prints("a warning that says mismatch", 'assert (q == 3) else $warning("q mismatch");'),
  ...both(
    "a count in an $info, on both simulators",
    "fail",
    "printed-failure",
    main(`${COUNT} $info("%0d errors", errors); $stop;`),
    { task: "" },
  ),
  [
    "banners, and a signal named error",
    "pass",
    "",
    bench(
      main(
        `$display("=== ERROR AND TIMEOUT TESTS ==="); $display("FAIL lines follow, if any"); ${CHECK} #1 $finish;`,
        "wire error = q[0];",
        'always @(posedge clk) if (en) $display("%m: error=%b", error);',
        'initial $monitor("error: %b", error);',
      ),
      { task: "" },
    ),
  ],
  [
    "an excused line",
    "pass",
    "excused",
    bench(main(`if (q[0]) $display("ERROR: parity"); ${CHECK} $finish;`), withKey("excuse: parity")),
  ],
  [
    "the pass pattern excuses no other words",
    "fail",
    "printed-failure",
    bench(main(`${COUNT} $display("1 passed, %0d failed", errors); $finish;`), {
      ...withKey("pass: passed"),
      bug: true,
    }),
  ],

  [
    "nor a count beside it",
    "fail",
    "printed-failure",
    bench(main(`${COUNT} $display("%0d errors", errors); $finish;`), { ...withKey("pass: errors"), bug: true }),
  ],
  [
    "it excuses its own words",
    "pass",
    "",
    bench(main('if (q[0]) $display("Error raised"); $finish;'), withKey("pass: Error raised")),
  ],

  // No check
  ["a smoke test", "pass", "", bench(main("$finish;"), withKey("smoke: true"))],
  ["a count that nothing raises", "weak", "no-checks", bench(main('$display("errors: %0d", errors); $finish;'))],
  [
    "a pattern that is always printed",
    "weak",
    "no-checks",
    bench(main('$display("PASS"); $finish;'), withKey("pass: PASS")),
  ],
  ["a pattern on a value", "pass", "", bench(main('$display("q=%0d", q); $finish;'), withKey("pass: q=3"))],
  ["only a file is checked", "weak", "no-checks", bench(main('f = $fopen("o", "w"); if (!f) $fatal; $finish;'))],
  [
    "only the design checks",
    "weak",
    "no-checks",
    bench(main("$finish;"), { dut: "always @(negedge en) assert (!rst);" }),
  ],
  [
    "the check is in an unused module",
    "weak",
    "no-checks",
    bench(main("$finish;", "endmodule module other(input q);", `initial ${CHECK}`)),
  ],
  [
    "the check never runs",
    "weak",
    "checks-not-run",
    bench(main('if (errors) $display("FAIL"); $finish;', `always @(posedge clk) if (q > 9) begin ${COUNT} end`)),
  ],

  // Endings
  ...both("$stop under a failed check", "fail", "stopped", main("if (q !== 3) $stop; $stop;")),
  ...both("$finish under a failed check", "fail", "failed-finish", main("if (q !== 3) $finish; #1 $finish;")),
  ...both("$stop on an odd value", "fail", "stopped", main("$finish;", "always @(negedge clk) if (q > 4) $stop;")),
  ...both("a $stop for each outcome", "fail", "printed-failure", [
    CLOCK,
    "initial #22 {rst, en} = 1;",
    'always @(negedge clk) if (q === 3) begin $display("succeeded"); $stop; end',
    'else if (q > 3) begin $display("Simulation failed"); $stop; end',
  ]),
  ...both(
    "a watchdog that counts cycles",
    "timeout",
    "watchdog",
    main(
      `${CHECK.replace("3", "q")} ${HANG} $finish;`,
      "int cycles = 0;",
      "always @(posedge clk) if (++cycles > 99) $finish;",
    ),
  ),
  ...both(
    "a watchdog in a fork",
    "timeout",
    "watchdog",
    main(`fork begin ${HANG} if (q !== 7) $error; end #999; join_any $finish;`),
  ),
  ...both(
    "a watchdog that shares the closing task",
    "timeout",
    "watchdog",
    main(
      `${HANG} if (q !== 7) n++; close;`,
      'task close; $display("errors: %0d", n); $finish; endtask',
      "initial #999 close;",
    ),
  ),
  ...both(
    "a silent deadline",
    "timeout",
    "watchdog",
    main(`assert (q > 0); repeat (3) begin fork ${HANG} #300; join_any @(q); end $finish;`),
    { task: "" },
  ),
  [
    "a deadline that is meant to win",
    "pass",
    "",
    bench(main("fork wait (rst || q > 99); #50; join_any if (q > 99) $error; $finish;")),
  ],
  ...both(
    "a forked checker",
    "timeout",
    "watchdog",
    main(`assert (q > 0); fork begin ${HANG} assert (q); end join_none #99 $finish;`),
  ),
  ...both(
    "a timer as the only ending",
    "timeout",
    "watchdog",
    main(`${HANG} if (q !== 7) $error;`, "initial #999 $finish;"),
  ),
  [
    "a timer comes before the count is read out",
    "timeout",
    "watchdog",
    bench(main(`${COUNT} #5000 $display("%0d errors", errors);`, "initial #999 $finish;"), { bug: true }),
  ],
  [
    "a timer cuts off a long stimulus",
    "pass",
    "",
    bench(main("repeat (9999) @(negedge clk) if (q === 'x) $error;", "initial #999 $finish;")),
  ],
  [
    "`finish` names a watchdog",
    "pass",
    "",
    bench(main(`${CHECK} wait (rst); $finish;`, "initial #999 $finish;"), withKey("finish: tb.sv:4")),
  ],
  [
    "`pass` does not excuse a watchdog",
    "timeout",
    "watchdog",
    bench(main(`$display("PASS"); ${HANG} ${CHECK} $finish;`, "initial #999 $finish;"), {
      ...withKey("pass: PASS"),
      bug: true,
    }),
  ],
  ...both("a clock that stops by itself", "no-finish", "no-finish", [
    "initial repeat (40) #5 clk = ~clk;",
    "initial forever @(q) if (q === 'x) $error;",
    `initial begin ${START} ${HANG} end`,
  ]),
  [
    "`pass` settles a block that never completes",
    "pass",
    "",
    bench(
      [
        "initial repeat (40) #5 clk = ~clk;",
        `initial begin ${START} if (q === 3) $display("OK"); end`,
        "initial wait (errors) en = 0;",
      ],
      withKey("pass: OK"),
    ),
  ],
  [
    "a design with a program",
    "fail",
    "forbidden-finish",
    counter({ head: "program p; initial #1; endprogram\n", task: ICARUS }),
  ],

  [
    "a design that names a constant after the testbench's signal",
    "fail",
    "stopped",
    bench(main("assert (q > 0); if (q !== 3) $stop; $finish;"), {
      bug: true,
      head: "package p; localparam q = 0; endpackage\n",
    }),
  ],
  [
    "a design that has a task of the testbench's name",
    "timeout",
    "watchdog",
    bench(main(`assert (q > 0); ${HANG} close;`, "task close; $finish; endtask", "initial #999 close;"), {
      bug: true,
      dut: "task close; endtask",
    }),
  ],

  // Simulators that are set aside
  [
    "an x blinds the only simulator",
    "fail",
    "unknown-check",
    bench(main("if (q != 3) $error; $finish;", TRAN), { task: "", files: UNDRIVEN }),
  ],
  [
    "that check is waived",
    "pass",
    "waived",
    bench(main("if (q != 3) $error; $finish;"), { ...withKey("waive: tb.sv:3"), files: UNDRIVEN }),
  ],
  [
    "an x blinds one, and the other starts at zero",
    "disagree",
    "unknown-check",
    bench(main("if (q != 0) $error; $finish;"), { task: "", files: UNDRIVEN }),
  ],
  ["a test for x with ==", "pass", "", bench(main("if (q != 3 | q[3] == 1'bx) $error; $finish;"), { task: "" })],
  ["an x only before the reset", "pass", "", bench(main("$finish;", "always @(posedge clk) if (q > 9) $error;"))],
  [
    "legal code that Icarus cannot read",
    "unsupported",
    "unsupported",
    bench(main(`${CHECK} $finish;`, "let twice(a) = 2 * a; nettype real analog;")),
  ],
  [
    "illegal code after what Verilator lacks",
    "compile-error",
    "",
    bench(main(`${CHECK} $finish;`, TRAN, "initial nothing = 1;"), { task: "" }),
  ],
  [
    "a wrong name in a dead branch of the testbench",
    "pass",
    "set-aside",
    bench(main(`if (0) $display(u.gone); ${CHECK} $finish;`), { task: "" }),
  ],

  [
    "a top that is hidden from Verilator",
    "pass",
    "set-aside",
    { ...counter(), "tb.sv": `\`ifndef VERILATOR\n${counter()["tb.sv"]}\n\`endif\n` },
  ],
  [
    "a doubtful assertion that only Verilator sees",
    "unsupported",
    "unsupported",
    counter({ tb: `\`ifdef VERILATOR\n${DOUBTFUL}\n\`endif` }),
  ],

  // Legal code
  [
    "the keywords of Verilog",
    "pass",
    "",
    counter({
      task: VERILATOR,
      files: {
        "tb.sv":
          '`begin_keywords "1364-2005"\nmodule tb; reg bit = 1; initial if (!bit) $display("ERROR"); endmodule\n`end_keywords\n',
      },
    }),
  ],
  [
    "a long string and a joined delay",
    "pass",
    "",
    counter({ dut: 'logic x; initial begin #5x = 0; $display("""a "b"\nc"""); end' }),
  ],
  ["a Markdown fence", "compile-error", "syntax", counter({ head: "```verilog\n" })],
  ["a doubtful assertion in use", "unsupported", "unsupported", counter({ tb: DOUBTFUL })],
  ["a doubtful assertion that is waived", "pass", "waived", counter({ tb: DOUBTFUL, task: `waive: grant\n${ICARUS}` })],
  ["a net that only joins two ports", "pass", "", counter({ dut: "not a(n, clk); not b(dangling, n);", task: ICARUS })],
  [
    "a complaint before anything has a value",
    "pass",
    "",
    bench(
      main(
        `${CHECK} $finish;`,
        "logic [7:0] map; initial map <= 0;",
        'always_comb if (map != 0) $fatal(1, "bad map");',
      ),
      { task: VERILATOR },
    ),
  ],
  [
    "an asynchronous reset from time 0",
    "pass",
    "",
    bench(["initial begin #1 if (q !== 0) $error; $finish; end"], {
      task: VERILATOR,
      files: {
        "dut.sv":
          "module dut(input clk, rst, en, output logic [3:0] q); always @(posedge clk, posedge rst) q <= rst ? 0 : q + 1; endmodule",
      },
    }),
  ],
];
