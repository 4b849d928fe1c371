import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { AirlabError } from "../../../src/shared/error.ts";
import { wordsOf } from "../../../src/shared/task/list-words.ts";
import { findTask, loadTask } from "../../../src/shared/task/load.ts";
import { outlineOf } from "../../../src/shared/task/outline.ts";
import { takeSnapshot } from "../../../src/shared/task/snapshot.ts";
import { WorkingCopy } from "../../../src/workbench/agent/worker/working-copy.ts";
import { folderWith } from "../../support/folders.ts";

const BASE = "top: tb\ndesign: [all.f]\ntestbench: [tb.sv]\n";
const project = (list, yaml = "", files = {}) =>
  folderWith({ "task.yaml": BASE + yaml, "all.f": list, "rtl/a.sv": "", "tb.sv": "", ...files });
const taskWith = (...args) => loadTask(project(...args));
const refusal = (message, remedy = /./) => ({
  exitCode: 2,
  message: expect.stringMatching(message),
  remedy: expect.stringMatching(remedy),
});
afterEach(() => vi.unstubAllEnvs());

describe("a variable", () => {
  test.each(["$R/a.sv", `\${R}/a.sv`, "$(R)/a.sv", '"$R"/a.sv'])(
    "is read in %s, from the task before the caller",
    async (line) => {
      vi.stubEnv("R", "/absent");
      expect((await taskWith(line, "env: { P: ., R: $P/rtl }")).design).toEqual(["rtl/a.sv"]);
    },
  );

  test("of the caller may have spaces and Japanese, and works in task.yaml too", async () => {
    const folder = project("$R/b.sv", "include: [$R]", { "回路 1/b.sv": "" });
    vi.stubEnv("R", join(folder, "回路 1"));
    expect(await loadTask(folder)).toMatchObject({ design: ["回路 1/b.sv"], include: ["回路 1"] });
  });

  test("that the task sets to a relative path starts at the task, not at the list", async () => {
    const files = { "sub/more.f": "$P/rtl/a.sv", "sub/rtl/a.sv": "" };
    expect((await taskWith("-F sub/more.f", "env: { P: . }", files)).design).toEqual(["rtl/a.sv"]);
  });

  test("that is not set is named, but Verilog's own stay in a macro", async () => {
    await expect(taskWith("$NOT_SET/a.sv")).rejects.toMatchObject(refusal(/variable NOT_SET/, /env: \{ NOT_SET/));
    await expect(taskWith("$constructor/a.sv")).rejects.toMatchObject(refusal(/variable constructor/));
    expect((await taskWith("+define+W=$clog2(N+1)+V=$(V)", "env: { V: 3 }")).defines).toEqual(["W=$clog2(N+1)", "V=3"]);
  });

  test("cannot grow without bound", async () => {
    const doubling = Array.from({ length: 40 }, (_, at) => `  V${at + 1}: $V${at}$V${at}\n`).join("");
    await expect(taskWith("rtl/a.sv", `env:\n  V0: x\n${doubling}`)).rejects.toMatchObject(refusal(/64 kB/));
  });

  test.each(["PYTHONOPTIMIZE", "LD_PRELOAD", "GPI_USERS"])(
    "%s, which could hide a failure, is refused",
    async (name) => {
      await expect(taskWith("rtl/a.sv", `env: { ${name}: 1 }`)).rejects.toMatchObject(refusal(/not allowed/, /hide/));
    },
  );
});

test.each([
  ["-timescale=1ns/1ps", { timescale: "1ns/1ps" }],
  ["-timescale 10 ns / 1 ps", { timescale: "10ns/1ps" }],
  ["+timescale+1NS/1PS --timescale 1ns/1ps", { timescale: "1ns/1ps" }],
  ['-GN=5 -Ptb.M=6 -pvalue+tb.K=7 -GS=\\"a\\"', { parameters: { N: "5", M: "6", K: "7", S: '"a"' } }],
  ['-define A=1 -DB +define+U="http://x+y" // c', { defines: ["A=1", "B", 'U="http://x+y"'] }],
  ["-incdir rtl \\\n+incdir+gone", { include: ["rtl"], notes: [{ skipped: ["gone (no such folder)"] }] }],
  ["-ntb_opts uvm-1.2 +UVM_TESTNAME=a", { libraries: ["uvm"], plusargs: ["+UVM_TESTNAME=a"] }],
  ["+incdir+$UVM_HOME/src $UVM_HOME/src/uvm_pkg.sv", { libraries: ["uvm"], include: [] }],
  [
    "-sv -full64 -l a.log -access +rwc --trace-fst",
    { notes: [{ file: "all.f", skipped: ["-full64", "-l a.log", "-access +rwc", "--trace-fst"] }] },
  ],
  [
    '-Wno-WIDTH --unroll-count 99 -gspecify -CFLAGS "-DX -I rtl"',
    { flags: { verilator: ["-Wno-WIDTH", "--unroll-count 99"], icarus: ["-gspecify"], c: ["-DX"] }, include: ["rtl"] },
  ],
  ["-f empty.f m.c m.h w.vlt // waivers", { dpi: ["m.c", "m.h"], waivers: ["w.vlt"], edit: ["rtl/a.sv"] }],
])("a list with %j", async (line, expected) => {
  vi.stubEnv("UVM_HOME", undefined);
  const files = { "empty.f": "// none", "m.c": "", "m.h": "#pragma once", "w.vlt": "" };
  expect(await taskWith(`${line}\nrtl/a.sv`, "", files)).toMatchObject({ design: ["rtl/a.sv"], ...expected });
});

test.each([
  ["--no-assert", /hide a failure/],
  ["-Wno-USERERROR", /hide a failure/],
  ["-gsupported-assertions", /hide a failure/],
  ["--x-initial 0", /powerup/],
  ["-override_timescale=1ns/1ns", /timescale/],
  ["+ntb_random_seed=3", /seeds/],
  ["+mode=fast", /plusargs/],
  ["-xprop", /cannot tell/],
])("%s is refused by name, in a list and under flags", async (option, remedy) => {
  const named = refusal(new RegExp(`option "${option.replace("+", "\\+")}"`), remedy);
  await expect(taskWith(`${option}\nrtl/a.sv`)).rejects.toMatchObject(named);
  await expect(taskWith("rtl/a.sv", `flags: { verilator: ["${option}"] }`)).rejects.toMatchObject(named);
});

test("the task's own keys win over a list's, and settle two timescales", async () => {
  const list = "-GN=1 -timescale=1ns/1ps -timescale=1ps/1ps rtl/a.sv";
  await expect(taskWith(list)).rejects.toMatchObject(refusal(/1ns\/1ps and as 1ps\/1ps/));
  expect(await taskWith(list, "parameters: { N: 2 }\ntimescale: 1 us / 1 ns")).toMatchObject({
    parameters: { N: "2" },
    timescale: "1us/1ns",
  });
});

test("-y brings in what is named and not declared, from the first folder that has it", async () => {
  const task = await taskWith("+libext+.vlib+.v -y one -y two rtl/a.sv", "", {
    "rtl/a.sv":
      '`include "more.svh"\nmodule a; b #(1) u(); own o(); // unused u();\nwire idle; endmodule module own; endmodule',
    "rtl/more.svh": "`define CELL d",
    "one/b.vlib": "module b; c u(); endmodule",
    "two/b.v": "module b; endmodule",
    ...Object.fromEntries(
      ["c", "d", "own", "unused", "idle"].map((name) => [`two/${name}.v`, `module ${name}; endmodule`]),
    ),
  });
  expect(task.design.toSorted()).toEqual(["one/b.vlib", "rtl/a.sv", "two/c.v", "two/d.v"]);
  expect(task.onDemand).toHaveLength(3);
});

test("an editable file cannot stand in for a protected one that -y offers", async () => {
  const files = { "tb.sv": "gold g();", "rtl/a.sv": "module gold; endmodule", "ref/gold.v": "module gold; endmodule" };
  expect((await taskWith("-y ref rtl/a.sv", "", files)).design).toEqual(["rtl/a.sv"]);
  expect((await taskWith("-y ref rtl/a.sv", "edit: rtl/a.sv", files)).design).toEqual(["rtl/a.sv", "ref/gold.v"]);
});

test("a project's one list yields the file that the task names as its testbench", async () => {
  expect(await taskWith("rtl/a.sv tb.sv")).toMatchObject({
    design: ["rtl/a.sv"],
    testbench: ["tb.sv"],
    edit: ["rtl/a.sv"],
  });
});

describe("C and Python", () => {
  const files = {
    "m.cc": '#include "m.h"\n#include <deep.h>\nconst char* f = "gold.hex";',
    "m.h": "",
    "inc/deep.h": "",
    "gold.hex": "",
    "test_a.py": "import cocotb, helper as h\nfrom pack.sub import (\n  leaf,\n)\nopen('v.txt')",
    "helper.py": "import model",
    "inc/model.py": "",
    "pack/__init__.py": "",
    "pack/sub/leaf.py": "from .. import up",
    "pack/up.py": "",
    "unused.py": "",
    "v.txt": "",
  };

  test("come with what they include, import and name, and are never editable", async () => {
    const snapshot = takeSnapshot(await taskWith("rtl/a.sv m.cc test_a.py", "include: inc", files));
    expect([...snapshot.files.keys()].sort()).toEqual(
      [...Object.keys(files).filter((name) => name !== "unused.py"), "rtl/a.sv", "tb.sv"].sort(),
    );
    expect(snapshot.task.edit).toEqual(["rtl/a.sv"]);
    await expect(taskWith("m.cc", "edit: m.cc", files)).rejects.toMatchObject(refusal(/cannot be under edit/));
  });

  test("a C++ harness is refused, and with --top the Python is the testbench", async () => {
    const folder = folderWith({
      ...files,
      "a.sv": "module a(input b); endmodule",
      "task.yaml": "top: a\ndesign: a.sv\ntestbench: m.cc",
    });
    await expect(loadTask(folder)).rejects.toMatchObject(refusal(/all C/, /harness/));
    const task = await findTask([join(folder, "a.sv"), join(folder, "test_a.py")], "a");
    expect([task.design, task.testbench, task.cocotb].map(({ length }) => length)).toEqual([1, 0, 1]);
  });

  test("the agent's copy of a task reads back the same, without its lists", async () => {
    const yaml = "include: inc\nenv: { A: b }\nflags: { icarus: -gspecify }";
    const task = await taskWith("-GN=2 -timescale=1ns/1ps -DA -Wno-WIDTH rtl/a.sv m.cc test_a.py w.vlt", yaml, {
      ...files,
      "w.vlt": "",
    });
    const { folder } = new WorkingCopy(folderWith(), takeSnapshot(task));
    expect(await loadTask(folder)).toEqual({ ...task, folder });
  });
});

test("a core's answer gives files, folders, parameters and macros", async () => {
  const folder = folderWith({
    "task.yaml": "top: tb\ndesign: a.core\ntestbench: a.core:sim",
    "a.core": "x",
    "ip/b.core": "y",
    "out/FUSESOC_IGNORE": "",
    "out/deep/c.core": "z",
    "a.sv": "",
    "tb.sv": "",
    "inc/a.vh": "",
    "a.xdc": "",
  });
  const file = (name, type = "verilogSource", include = null) => ({
    path: join(folder, name),
    type,
    includeFolder: include && join(folder, include),
  });
  const ask = vi.fn(async ({ target }) => ({
    files: [
      file("a.sv"),
      file("inc/a.vh", "verilogSource", "inc"),
      file("a.xdc", "xdc"),
      ...(target === "sim" ? [file("tb.sv")] : []),
    ],
    parameters:
      target !== "sim"
        ? []
        : [
            { name: "N", kind: "vlogparam", type: "int", value: 0 },
            { name: "S", kind: "vlogdefine", type: "str", value: "a b" },
            { name: "E", kind: "vlogparam", type: "str", value: "" },
            { name: "OFF", kind: "vlogdefine", type: "bool", value: false },
          ],
    options: ["-g2012", "-timescale=1ns/1ns"],
  }));
  expect(await loadTask(folder, undefined, ask)).toMatchObject({
    ...{
      design: ["a.sv"],
      testbench: ["tb.sv"],
      include: ["inc"],
      parameters: { N: "0", E: '""' },
      defines: ['S="a b"'],
      timescale: "1ns/1ns",
    },
    notes: [{ file: "a.core", skipped: ["a.xdc"] }],
  });
  expect(Object.values(ask.mock.calls[0][0].cores)).toEqual(["x", "y"]);
});

test("any list gives a task or a refusal", async () => {
  const parts =
    '-f -F -y -v -G -I -D -timescale -CFLAGS +incdir+ +define+ + = $ $P { ( ) } " \\ // /* */ # \n \r\n rtl/a.sv rtl all.f * 1ns/1ps \0 -l'.split(
      " ",
    );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...parts, " ", " "), { maxLength: 12 }), async (words) => {
      const result = await taskWith(words.join(""), "env: { P: . }").catch((error) => error);
      expect(result instanceof Error ? result instanceof AirlabError : result.top === "tb", `${result.stack}`).toBe(
        true,
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a list past the limit is refused", async () => {
  await expect(taskWith("rtl/a.sv\n".repeat(2 ** 19))).rejects.toMatchObject(refusal(/exceeds 4 MB/));
});

test("a comment that never ends hides no file", async () => {
  await expect(taskWith("/* rtl/a.sv")).rejects.toMatchObject(refusal(/never ends/));
});

test("comments and line ends never change a list's words", () => {
  const word = fc.stringMatching(/^[a-z+-][a-z./+]{0,8}$/).filter((each) => !each.includes("//"));
  const gap = fc.constantFrom(" ", "\t", "\r\n", "\n\n", " // a b\n", " # c\r\n", " /* d\ne */ ", " \\\n");
  fc.assert(
    fc.property(fc.array(fc.tuple(word, gap)), (pairs) => {
      expect(wordsOf(pairs.flat().join(""))).toEqual(pairs.map(([each]) => each));
    }),
    { seed: 1 },
  );
});

test("an outline tells a testbench from a module with ports, and a declaration from a use", () => {
  const { declares, uses } = outlineOf(
    'module automatic a import p::*; #(N = (1)) (interface bus); endmodule : a\nmodule tb #(N = 1) (); virtual interface i v; "s x"; begin : label\n j.mp k; end endmodule',
  );
  expect(declares).toEqual([
    { kind: "module", name: "a", hasPorts: true },
    { kind: "module", name: "tb", hasPorts: false },
  ]);
  expect(["p", "i", "j", "s", "label", "a"].filter((name) => uses.has(name))).toEqual(["p", "i", "j"]);
});
