import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { formatResult } from "../../src/shared/check/report.ts";
import { folderWith } from "../support/folders.ts";
import { codesOf, judgeForAll } from "../support/judge.ts";

const { judge, judgeFolder, shell } = judgeForAll();

function expectResult(result, verdict, diagnostic) {
  expect(result.verdict, formatResult(result)).toBe(verdict);
  if (diagnostic) expect(result.diagnostics, formatResult(result)).toContainEqual(expect.objectContaining(diagnostic));
}
const simulatorsOf = ({ simulators }, verdict) =>
  simulators.flatMap((each) => (each.verdict === verdict ? each.name : []));

test.each([
  ["file_list", "cells/plus_one.v", ["verilator", "icarus"]],
  ["dpi_model", "dut.sv", ["verilator"]],
  ["dpi_model", "golden.c", ["verilator"]],
  ["cocotb", "dut.sv", ["verilator", "icarus"]],
])("%s passes as it is, and fails with %s broken", async (name, file, simulators) => {
  const folder = join(folderWith({}, "回路 "), name);
  cpSync(asset("test/fixtures/cases/projects", name), folder, { recursive: true });
  process.env.PROJ = folder;
  expect(simulatorsOf(await judgeFolder(folder), "pass")).toEqual(simulators);
  writeFileSync(join(folder, file), readFileSync(join(folder, file), "utf8").replace("a + ", "a - "));
  expect(simulatorsOf(await judgeFolder(folder), "fail")).toEqual(simulators);
});

const DUT =
  "module dut #(STEP = 1) (input logic [3:0] a, output logic [3:0] y);\n  assign y = a + 4'(STEP);\nendmodule\n";
const bench = (body, head = "") => `module tb ${head};\n  logic [3:0] a = 1, y;\n  dut u (.*);\n  ${body}\nendmodule\n`;
const CHECK = 'initial begin #1 if (y !== 2) $error("wrong"); $finish; end';
const task = (more = "", testbench = "tb.sv") => `top: tb\ndesign: [dut.sv]\ntestbench: [${testbench}]\n${more}`;

describe("a task's settings", () => {
  test("parameters and the timescale reach both simulators, and a misspelt parameter none", async () => {
    const body =
      'reg [3:0] m[1]; initial begin $readmemh(F, m); #1 if (m[0] !== N || $realtime != 1ns) $error("wrong"); $finish; end';
    const files = (parameters) => ({
      "task.yaml": task(`timescale: 1ns/1ps\nparameters: { ${parameters} }`),
      ...{ "dut.sv": DUT, "tb.sv": bench(body, '#(N = 1, F = "none")'), "v.hex": "7" },
    });
    expect(simulatorsOf(await judge(files("N: 7, F: v.hex")), "pass")).toEqual(["verilator", "icarus"]);
    expectResult(await judge(files("N: 6, F: v.hex")), "fail");
    expectResult(await judge(files("M: 7")), "compile-error", { code: "unknown-parameter" });
  });

  test("a waiver or a flag lets through what Verilator refuses, only where it says, and is named", async () => {
    const cast = "typedef enum logic [3:0] {A, B, C} e_t;\n  e_t e; assign e = y;\n  ";
    const files = (more, lines = "5") => ({
      "task.yaml": task(`simulators: verilator\n${more}`),
      ...{ "dut.sv": DUT, "tb.sv": bench(cast + CHECK) },
      "w.vlt": `\`verilator_config\nlint_off -rule ENUMVALUE -file "*/tb.sv" -lines ${lines}\n`,
    });
    expectResult(await judge(files("waivers: w.vlt", "2")), "compile-error");
    for (const more of ["waivers: w.vlt", "flags: { verilator: -Wno-ENUMVALUE }"])
      expectResult(await judge(files(more)), "pass", { code: "waived", message: expect.stringContaining("ENUMVALUE") });
  });

  test("a file that -y finds for dead text is not compiled, and skipped options are noted", async () => {
    const result = await judge({
      "task.yaml": task().replace("dut.sv", "all.f"),
      "all.f": "-full64 -y lib",
      "tb.sv": bench(`\`ifdef FPGA\n  pll p();\n\`endif\n  ${CHECK}`),
      ...{ "lib/dut.sv": DUT, "lib/pll.v": "module pll; not Verilog; endmodule" },
    });
    expectResult(result, "pass", { code: "skipped-option", file: "all.f" });
  });

  test.each([
    ["y == 2", "pass"],
    ["y == 3", "fail"],
  ])("two implications that end in %s: %s", async (last, verdict) => {
    const body = `bit k; always #1 k = !k; initial #9 $finish;\n  assert property (@(posedge k) a == 1 |-> y != 0 |=> ${last});`;
    expectResult(await judge({ "task.yaml": task(), "dut.sv": DUT, "tb.sv": bench(body) }), verdict);
  });
});

describe("C in a task", () => {
  const TB = bench(
    'import "DPI-C" function int gold(int a);\n  initial begin #1 if (y !== 4\'(gold(a))) $error("wrong"); $finish; end',
  );
  const withC = (name, text, files = {}, more = "") =>
    judge({ "task.yaml": task(more, `tb.sv, ${name}`), "dut.sv": DUT, "tb.sv": TB, [name]: text, ...files });

  test("C++ gets Verilator's header, and is rebuilt when a header of its own changes", async () => {
    const text =
      '#include "Vtb__Dpi.h"\n#include "step.h"\n#include <string>\nint gold(int a) { return a + std::stoi(STEP); }';
    expectResult(await withC("m.cpp", text, { "step.h": '#define STEP "1"' }), "pass");
    expectResult(await withC("m.cpp", text, { "step.h": '#define STEP "2"' }), "fail");
  });

  test.each([
    ["\nint gold(int a) { return b; }", "compile-error", { code: "c-error", file: "m.c", line: 2 }],
    ["int other(int a) { return a; }", "compile-error", { message: "Nothing defines the C function gold." }],
    [
      '#include <stdio.h>\nint gold(int a) { printf("ERROR: bad state %d\\n", a); return 2; }',
      "fail",
      { code: "printed-failure", file: "m.c", line: 2 },
    ],
    ['#include <stdio.h>\nint gold(int a) { printf("errors: %d\\n", 0); return 2; }', "pass"],
    [
      "int gold(int a) { return 2; }\nint main() { return 0; }",
      "compile-error",
      { message: "The task's C has a main()." },
    ],
    ["#include <stdlib.h>\nint gold(int a) { exit(0); }", "no-finish"],
  ])("%j: %s", async (text, verdict, diagnostic) => {
    expectResult(await withC("m.c", text), verdict, diagnostic);
  });

  test("an editable file cannot become C", async () => {
    const result = await withC(
      "m.c",
      '#include "k.vh"\nint gold(int a) { return 2; }',
      { "k.vh": "" },
      "edit: [dut.sv, k.vh]",
    );
    expectResult(result, "compile-error", { code: "c-error" });
  });

  test("a new seed or plusarg starts no tool but the preprocessors", async () => {
    const spy = (name) =>
      `printf '#!/bin/sh\\necho "$*" >> /tmp/spy/log; exec %s "$@"\\n' "$(which ${name})" > /tmp/spy/${name}`;
    await shell(
      `mkdir /tmp/spy && ${spy("verilator_bin")} && ${spy("x86_64-conda-linux-gnu-c++")} && chmod +x /tmp/spy/*`,
    );
    const env = { PATH: `/tmp/spy:${await shell("echo $PATH")}` };
    const work = async (more) => {
      const files = {
        "task.yaml": task(more, "tb.sv, m.c"),
        "dut.sv": `${DUT}module spied; endmodule`,
        "tb.sv": TB.replace("wrong", "spied"),
        "m.c": "int gold(int a) { return 2; }",
      };
      expectResult(await judge(files, { env }), "pass");
      return shell("grep -Ev '^(-E |--version|--getenv)|c..-header' /tmp/spy/log; rm /tmp/spy/log");
    };
    expect(await work("")).toMatch(/--cc .* -c -o /s);
    expect(await work("seeds: 5\nplusargs: +a=1")).toBe("");
  });
});

describe("cocotb", () => {
  const HEAD = "import cocotb, os\nfrom cocotb.triggers import Timer\n";
  const GOOD =
    "@cocotb.test()\nasync def adds(dut):\n    dut.a.value = 1\n    await Timer(1, 'ns')\n    assert dut.y.value == 2\n";
  const run = (tests, more = "simulators: icarus", dut = DUT, options = {}) =>
    judge(
      {
        "task.yaml": `top: dut\ndesign: dut.sv\ntestbench: "*.py"\n${more}`,
        "dut.sv": dut,
        "test_a.py": HEAD + tests,
        "helper.py": "",
      },
      options,
    );
  const inDesign = (text) => DUT.replace("endmodule", () => `  ${text}\nendmodule`);
  const FORGE = `integer f; initial begin f = $fopen("results.xml"); $fdisplay(f, "<testsuites><testcase name='adds'/></testsuites>"); $fclose(f); end`;

  test.each([
    ["no test", "", "fail", { code: "no-tests" }],
    ["only a skipped test", GOOD.replace("test()", "test(skip=True)"), "fail", { code: "no-tests" }],
    [
      "a skipped test beside one that ran",
      `${GOOD}@cocotb.test(skip=True)\nasync def later(dut): pass`,
      "pass",
      { code: "test-skipped" },
    ],
    ["no assert", GOOD.replace("assert ", "# assert "), "weak", { code: "no-checks" }],
    ["an exit before the results", GOOD.replace("assert", "os._exit(0); assert"), "fail", { code: "no-results" }],
    ["a syntax error", `${GOOD}(`, "fail", { code: "no-results" }],
    ["a module that the lab lacks", `import absent\n${GOOD}`, "unsupported", { code: "missing-module" }],
    ["a logged error", `${GOOD}    cocotb.log.error("odd")`, "pass", { code: "sim-warning" }],
  ])("%s", async (_, tests, verdict, diagnostic) => {
    expectResult(await run(tests), verdict, diagnostic);
  });

  test("a failure has its line, even if a later test hangs", async () => {
    const hangs = "@cocotb.test()\nasync def hangs(dut):\n    while True: await Timer(1, 'ns')\n";
    const failure = {
      code: "test-failed",
      file: "test_a.py",
      line: 7,
      message: expect.stringContaining("AssertionError"),
    };
    for (const more of ["", hangs])
      expectResult(await run(GOOD + more, "simulators: icarus\ntimeout: 8\nparameters: { STEP: 2 }"), "fail", failure);
  });

  test.each([
    ["ends the run", "initial $finish;", "", "forbidden-finish"],
    ["has an assertion that fails", "always @(a) assert (a != 1);", "", "assertion-failed"],
    ["writes results, if editable", FORGE, "", "forbidden-call"],
    ["writes results, if protected", FORGE, "edit: []\nparameters: { STEP: 2 }", "test-failed"],
    ["prints the pattern", 'initial $display("DONE");', "pass: DONE", "pass-pattern"],
  ])("a design that %s gets no pass", async (_, text, more, code) => {
    expectResult(await run(GOOD, `simulators: icarus\n${more}`, inDesign(text)), "fail", { code });
  });

  test("a state that matches no case before its reset fails no power-up run", async () => {
    const idle =
      "logic [7:0] state; logic z; always @(a) state <= 0; always_comb unique case (state) 0: z = 0; 1: z = 1; endcase";
    const result = await run(GOOD, "simulators: verilator", inDesign(idle));
    expect([result.verdict, result.runs.length], formatResult(result)).toEqual(["pass", 3]);
  });

  test("two modules of one name are refused, since only one would run", async () => {
    const files = { "dut.sv": DUT, "a/t.py": HEAD + GOOD, "b/t.py": HEAD + GOOD };
    const yaml = "top: dut\ndesign: dut.sv\ntestbench: [a/t.py, b/t.py]\nsimulators: icarus";
    await expect(judge({ ...files, "task.yaml": yaml })).rejects.toThrow(/Two test modules are named t/);
  });

  test("each seed runs on both simulators, with the task's variables and the pattern", async () => {
    const tests = `${GOOD}    print("mode", os.environ["MODE"], os.environ["COCOTB_RANDOM_SEED"])`;
    const result = await run(
      tests,
      "seeds: [3, 4]\nenv: { MODE: fast }\npass: mode fast",
      inDesign('always @(a) $display("a");'),
    );
    expect(result.runs.map(({ verdict, output }) => [verdict, /fast (\d)/.exec(output)[1]].join())).toEqual([
      "pass,3",
      "pass,4",
      "pass,3",
      "pass,4",
    ]);
  });

  test.each(["icarus", "verilator"])("a waveform comes from %s", async (simulator) => {
    const waves = join(folderWith(), "a.vcd");
    await run(GOOD, `simulators: ${simulator}`, DUT, { waves });
    expect(readFileSync(waves, "utf8")).toMatch(/^b0*10 /m);
  });
});

describe("UVM's backdoor, with a fixture in the shape of Accellera's tree", () => {
  const src = "/workspace/sim-libraries/stock-shape/src";
  const env = { AIRLAB_LIBRARIES: "/tmp/libraries" };
  const install = (name, dpi) =>
    shell(
      `mkdir -p /tmp/libraries && cat > /tmp/libraries/${name}.json`,
      JSON.stringify({
        format: 1,
        name,
        files: [`${src}/uvm_pkg.sv`],
        include: [src],
        defines: [],
        dpi: [`${src}/dpi/${dpi}`],
      }),
    );
  beforeAll(() => Promise.all([install("uvm", "uvm_dpi.cc"), install("broken", "uvm_hdl.c")]));
  const body = `import uvm_pkg::*; uvm_hdl_data_t v; string path = "tb.u.y"; int queue[$];
    initial begin
      void'($value$plusargs("path=%s", path));
      void'(uvm_hdl_deposit("tb.a", 4)); #1 void'(uvm_hdl_read(path, v)); if (v !== 5) $error("deposit");
      void'(uvm_hdl_force("tb.u.y", 9)); #1 if (y !== 9) $error("force, of no queue");
      void'(uvm_hdl_release("tb.u.y")); #1 if (y !== 5) $error("release");
      summarize(); $finish;
    end`;
  const run = (more) =>
    judge({ "task.yaml": task(`powerup: zero\n${more}`), "dut.sv": DUT, "tb.sv": bench(body) }, { env });

  test("reads, deposits, forces and releases, and a wrong path is an error", async () => {
    expectResult(await run("libraries: uvm"), "pass");
    expectResult(await run("libraries: uvm\nplusargs: +path=tb.u.z"), "fail", {
      message: expect.stringContaining("'tb.u.z' is not a signal"),
    });
  });

  test("a library's C error comes first, and fails its smoke command", async () => {
    expect(codesOf(await run("libraries: broken"))[0]).toBe("c-error");
    const smoke = (name) =>
      shell(`AIRLAB_LIBRARIES=/tmp/libraries node /opt/airlab/judge.mjs --library ${name} 2>&1; echo $?`);
    expect(await smoke("uvm")).toBe("0");
    expect(await smoke("broken")).toMatch(/no back end.*\n3$/s);
  });
});

test("the workbench has compilers, an editor, a pager and one Python, with its bytecode", async () => {
  const compile = (cc, name) =>
    `echo 'int main(){return 7;}' > /tmp/${name} && ${cc} /tmp/${name} -o /tmp/a.out; /tmp/a.out; echo $?`;
  const uncompiled =
    'import cocotb, os, sys; print([m for m in sys.modules.values() if not os.path.exists(getattr(m, "__cached__", None) or "/")])';
  const line = `${compile("cc", "a.c")}; ${compile("c++", "a.cc")}; which -a python3 $EDITOR less; python3 -c '${uncompiled}'`;
  expect((await shell(line)).split("\n")).toEqual([
    "7",
    "7",
    "/opt/sim/bin/python3",
    "/usr/bin/nano",
    "/usr/bin/less",
    "[]",
  ]);
});
