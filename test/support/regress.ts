/** A testbench whose runs each take `ms` of wall time, and whose seeds fail as their first random number has it. */
export const slowTask = (ms, more = "") => ({
  "task.yaml": `top: tb\ndesign: dut.sv\ntestbench: [tb.sv, nap.c]\n${more}`,
  "dut.sv": `module dut(input logic [2:0] a, output logic [2:0] y);
  always_comb
    if (a == 5) y = 0;
    else y = a;
endmodule
`,
  "nap.c": `#include <unistd.h>\nvoid nap(void) { usleep(${ms}000); }\n`,
  "tb.sv": `module tb;
  import "DPI-C" function void nap();
  logic [2:0] a, y;
  dut u(.*);
  initial begin
    nap();
    a = 3'($urandom);
    #1 if (y !== a) $error("a=%0d y=%0d", a, y);
    $finish;
  end
endmodule
`,
});

/** What must not depend on where or in how many parts a regression ran. */
export const essenceOf = ({ verdict, runs, groups, coverage, tasks }) => ({
  verdict,
  runs: runs.map(({ task, test, seed, verdict, error, command }) => [task, test, seed, verdict, error, command]),
  groups: groups.map(({ count, error, picture, shortest }) => [count, error, picture, shortest.seed]),
  coverage,
  tasks,
});

export const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [folder + name, text]));
