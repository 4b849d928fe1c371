import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { initTask } from "../../src/host/work/task-init/init-task.ts";
import { readMakefile } from "../../src/host/work/task-init/makefile.ts";
import { passLineIn } from "../../src/host/work/task-init/pass-line.ts";
import { loadTask } from "../../src/shared/task/load.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";

const PROJECT = {
  "rtl/回路 top.sv":
    '\uFEFF`include "lib/w.svh"\r\nmodule core import z_pkg::*; (input [`W:0] a); leaf u(a); endmodule\r\n',
  "rtl/z_pkg.sv": "package z_pkg; endpackage",
  "rtl/fpga/leaf.v": "module leaf(input a); BUFG b(a); endmodule",
  "rtl/plain/leaf.v": "module leaf(input a); wire [`OLD:0] w; endmodule",
  "rtl/macros.v": "`define OLD 1",
  "rtl/unused.v": "module unused(input a); endmodule",
  "include/lib/w.svh": "`define W 3",
  "tb/clock.sv": "module clock(output c); endmodule",
  "tb/core_tb.sv":
    'module core_tb; import "DPI-C" function int gold(int a); clock k(); core u(); initial begin $display("** All tests passed **"); $finish; end endmodule',
  "tb/spare.sv": "module spare; initial; endmodule",
  "c/gold.c": "int gold(int a) {\n return a; }",
  "c/caller.c": "int f() { return gold(1); }",
};

test("finds the top, the sources in order, the include folders, the C and the line for a pass", async () => {
  const folder = folderWith(PROJECT);
  const { exitCode, json } = await airlab(["task", "init", folder, "--json"]);
  expect([exitCode, json]).toEqual([0, { file: join(folder, "task.yaml"), top: "core_tb", others: ["spare"] }]);
  expect(await loadTask(folder)).toMatchObject({
    design: ["rtl/z_pkg.sv", "rtl/macros.v", "rtl/plain/leaf.v", "rtl/回路 top.sv"],
    edit: ["rtl/z_pkg.sv", "rtl/plain/leaf.v", "rtl/回路 top.sv"],
    testbench: ["tb/clock.sv", "tb/core_tb.sv"],
    dpi: ["c/gold.c"],
    include: ["include"],
    pass: "All tests passed",
  });
});

test("replaces no task, and names what it cannot find", () => {
  const folder = folderWith({ ...PROJECT, "Task.yml": "mine" });
  expect(() => initTask(folder)).toThrow(/Task.yml exists/);
  expect(read(folder, "Task.yml")).toBe("mine");
  expect(initTask(folder, { top: "spare", name: "spare.yaml" }).top).toBe("spare");
  expect(() => initTask(folder, { top: "core" })).toThrow(/has ports/);
  expect(() => initTask(folder, { top: "nope" })).toThrow(/No file declares/);
  expect(() => initTask(join(folder, "rtl"))).toThrow(/no testbench/);
});

test("uses the project's own list, and looks through the repository from a folder in it", async () => {
  const list =
    "+define+SIM +incdir+../include\n../rtl/z_pkg.sv ../rtl/macros.v ../rtl/fpga/leaf.v\n../rtl/回路 top.sv\ncore_tb.sv";
  const folder = join(folderWith({ ...PROJECT, ".git/HEAD": "", "tb/sim.f": list }), "tb");
  expect(initTask(folder).text).toContain("design: [sim.f]");
  const task = await loadTask(folder);
  expect(task).toMatchObject({ defines: ["SIM"], testbench: ["clock.sv", "core_tb.sv"] });
  expect(task.design).not.toContain("core_tb.sv");
});

test("gives a UVM testbench its library and a test", async () => {
  const classes = "class base_test extends uvm_test; endclass class smoke extends base_test; endclass";
  const folder = folderWith({
    "t.sv": `\`include "uvm_macros.svh"\n${classes} module top; initial run_test(); endmodule`,
  });
  initTask(folder);
  expect(await loadTask(folder)).toMatchObject({ libraries: ["uvm"], plusargs: ["+UVM_TESTNAME=smoke"] });
});

test("reads a cocotb makefile, and runs nothing of it", async () => {
  const makefile = `SIM ?= icarus\nDUT = adder\nTOPLEVEL = $(DUT)\nMODULE = check_$(DUT)\nifeq ($(SIM), icarus)\n  VERILOG_SOURCES += $(PWD)/../hdl/$(DUT).v\nelse\n  TOPLEVEL = other\nendif
export PARAM_N := 4\nexport PARAM_M := $(shell touch ran)\nexport MODE := fast\n`;
  const root = folderWith({
    "t/Makefile": makefile,
    "t/check_adder.py":
      "import cocotb\nfrom model import add\nimport lib.deep.util\n@cocotb.test()\nasync def a(dut): pass",
    "hdl/adder.v": "module adder #(N = 1, M = 2) (input a); endmodule",
    ".git/HEAD": "",
    "py/model.py": "",
    "lib/deep/util.py": "",
  });
  expect(initTask(join(root, "t")).text).toContain("not set: PARAM_M");
  expect(await loadTask(join(root, "t"))).toMatchObject({
    ...{ top: "adder", design: ["../hdl/adder.v"], cocotb: ["check_adder.py"], include: ["../py", ".."] },
    ...{ parameters: { N: "4" }, env: { MODE: "fast" }, simulators: ["icarus"] },
  });
  expect(() => read(root, "t/ran")).toThrow();
});

test.each([
  ['$display("*** All %02d test cases completed successfully", n);', "test cases completed successfully"],
  ['if (!errors) $display("TEST PASSED\\n"); else $display("TEST FAILED"); $finish;', "TEST PASSED"],
  ['$display("TC %0d passed", n); $finish;', undefined],
  ['$display("vector passed"); endtask initial $finish;', undefined],
  ['$display("%0d passed, %0d failed", a, b); $finish;', undefined],
])("the line for a pass in %s", (code, expected) => {
  expect(passLineIn(code)).toBe(expected);
});

test("any makefile gives only values with nothing left to expand", () => {
  const word = fc.constantFrom(
    ..."A B = := += ?= $(A) $(B) $(shell ( ) , ifeq else endif export \\\n \n \n #".split(" "),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 60 }), (words) => {
      expect(readMakefile(words.join(" "), "/p").get("A") ?? "").not.toMatch(/[$\0]/);
    }),
    { seed: 1 },
  );
});
