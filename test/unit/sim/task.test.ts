import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { snapshotOf, toRequest } from "../../../src/shared/check/wire.ts";
import { withFlags } from "../../../src/shared/task/flags.ts";
import { findTask, loadTask } from "../../../src/shared/task/load.ts";
import { compilePattern } from "../../../src/shared/task/pattern.ts";
import { takeSnapshot, withEdits } from "../../../src/shared/task/snapshot.ts";
import { folderWith } from "../../support/folders.ts";

const BASE = "top: tb\ndesign: [dut.sv]\ntestbench: [tb.sv]\n";
const taskWith = (yaml, files = {}) => loadTask(folderWith({ "task.yaml": yaml, "dut.sv": "", "tb.sv": "", ...files }));

test("the design is editable by default, and a single item needs no brackets", async () => {
  const task = await taskWith(
    "top: tb\ndesign: ./dut.sv\ntestbench: tb.sv\nseeds: 7\nsimulators: Icarus\nfinish: tb.sv:12",
  );
  expect(task).toMatchObject({
    edit: ["dut.sv"],
    seeds: [7],
    simulators: ["icarus"],
    finish: { file: "tb.sv", line: 12 },
  });
});

test.each([
  ["mutation: 50", /mutation cannot be "50"/],
  ["timeout: soon", /timeout cannot be/],
  ["pass: .*", /pass cannot be/],
  ["plusargs: [+verilator+noassert]", /plusargs cannot be/],
  ["edit: [dat.sv]", /"dat.sv", which is not a file/],
  ["edit: [task.yaml]", /is not Verilog/],
  ["include: [inc]", /include folder inc does not exist/],
  ["assertions: [dut.sv]", /both design and assertions/],
])("%s is refused", async (line, message) => {
  await expect(taskWith(BASE + line)).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});

test("file lists nest, and give folders and macros", async () => {
  const task = await taskWith("top: tb\ndesign: [rtl/all.f]\ntestbench: [tb.sv, dut.sv]", {
    "rtl/all.f": "\uFEFF# top\r\n+incdir+inc +define+A=1+B\r\n-f more.f // nested\r\nmy file.sv\r\ndut.sv\r\n",
    "rtl/more.f": "-f all.f\n/* no.sv */ *.v",
    "rtl/b.v": "",
    "rtl/a.v": "",
    "rtl/my file.sv": "",
    "rtl/inc/x.svh": "",
  });
  expect(task).toMatchObject({
    design: ["rtl/a.v", "rtl/b.v", "rtl/my file.sv", "dut.sv"],
    testbench: ["tb.sv"],
    include: ["rtl/inc"],
    defines: ["A=1", "B"],
  });
});

test.each(["--exe evil.cpp", "$ROOT/a.sv", "", "// none"])("a file list with %j is refused", async (line) => {
  await expect(taskWith(`${BASE}assertions: [x.f]`, { "x.f": line })).rejects.toMatchObject({ exitCode: 2 });
});

test("a pattern with a no-break space, which would never match, is refused", async () => {
  await expect(taskWith(`${BASE}fail: TEST\u00a0FAILED`)).rejects.toMatchObject({
    remedy: expect.stringContaining("no-break"),
  });
});

test("with --top, a folder's packages come first and nothing is editable", async () => {
  const folder = folderWith({ "a.sv": "// module tb\nmodule a;", "t.sv": "module tb;", "z.sv": "package z;" });
  expect(await findTask([folder], "tb")).toMatchObject({ design: ["z.sv", "a.sv"], testbench: ["t.sv"], edit: [] });
  await expect(findTask([folder])).rejects.toThrow(/no task.yaml/);
});

test("a snapshot has what the sources name, but nothing that an editable file names outside the task", async () => {
  const root = folderWith({
    "t/task.yaml": BASE,
    "t/dut.sv": '`include "../inc/a.svh"\n"../secret.txt" "link.txt" `include "../secret.txt"',
    "t/tb.sv": '"../gold.hex" "v%0d.mem"',
    "t/deep/v1.mem": "",
    "t/unused.bin": "",
    "inc/a.svh": '`include "b.svh"',
    "inc/b.svh": "",
    "secret.txt": "",
    "gold.hex": "\0\xff",
  });
  symlinkSync("../secret.txt", join(root, "t/link.txt"));
  const snapshot = takeSnapshot(await loadTask(join(root, "t")));
  expect([...snapshot.files.keys()].sort()).toEqual([
    "../gold.hex",
    "../inc/a.svh",
    "../inc/b.svh",
    "deep/v1.mem",
    "dut.sv",
    "tb.sv",
  ]);
  expect(snapshotOf(JSON.parse(JSON.stringify(toRequest(snapshot, {}))))).toEqual(snapshot);

  const { files } = withEdits(snapshot, new Map(["dut.sv", "tb.sv"].map((name) => [name, Buffer.from("new")])));
  expect([`${files.get("dut.sv")}`, files.get("tb.sv")]).toEqual(["new", snapshot.files.get("tb.sv")]);
});

test.each([
  ["Mismatches: 0 ", "Mismatches: 0 in 5", true],
  ["Mismatches: 0 ", "Mismatches: 01", false],
  ["^errors: \\d$", "errors: 3", true],
  ["BAD|WRONG", "WRONG", true],
  ["*** OK ***", "*** OK ***", true],
  ["[PASS]", "[FAIL]", false],
  ["errors (0)", "errors (0)", true],
  ["errors (0)", "errors 0", false],
  ["[0 errors]", "[3 errors]", false],
  ["0 errors", "10 errors", false],
  ["0 errors$", "10 errors", false],
  ["errors: 0", "errors: 0.5", false],
  ["errors: 0", "errors:          0.", true],
  ["PASS", "BYPASS PASSED", false],
  ["done.", "done!", false],
  ["| PASS |", "| FAIL |", false],
  ["合格", "不合格", false],
  ["合格", "試験に合格しました", true],
  ["/pass(ed)?/i", "BYPASSED", true],
  ["/// OK ///", "/// OK ///", true],
  ["Test [0-9]+ ok", "Test 12 ok", true],
  ["[Ee]rror", "error", true],
  ["^[PASS] .*", "S x", false],
])("the pattern %j on %j is %s", (pattern, line, expected) => {
  expect(compilePattern(pattern).test(line)).toBe(expected);
});

test("text matches itself, and no longer word or number", () => {
  const inner = fc.string({ unit: fc.constantFrom(..."ab01 :=[]()!#.") });
  fc.assert(
    fc.property(inner, (middle) => {
      const text = `7${middle}z`;
      expect([`(${text})`, `1${text}`, `${text}s`].map((line) => compilePattern(text).test(line))).toEqual([
        true,
        false,
        false,
      ]);
    }),
    { seed: 1 },
  );
});

test.each([
  ["pass: /(/", "between slashes"],
  ["fail: “DIFF”", "straight quotes"],
  ["pass: “errors: 0”", "straight quotes"],
  ["excuse: [a, ‘b’]", "straight quotes"],
  ["plusargs: [-GN=5]", "-GN=5"],
  ["plusargs: [+define+N=5]", "`defines`"],
  ["waive: [a b]", "by label"],
])("%s is refused", async (line, remedy) => {
  await expect(taskWith(BASE + line)).rejects.toMatchObject({ exitCode: 2, remedy: expect.stringContaining(remedy) });
});

test("curly quotes may be in a goal, or inside straight ones", async () => {
  expect(await taskWith(`${BASE}goal: “Wrap” at 9\npass: "“OK”"`)).toMatchObject({ goal: "“Wrap” at 9", pass: "“OK”" });
});

test("flags replace keys and add to lists, and are checked as the keys are", async () => {
  const task = await taskWith(`${BASE}pass: A\nexcuse: B`);
  expect(withFlags(task, {})).toEqual(task);
  expect(withFlags(task, { pass: "C", excuse: ["D"], finish: "./tb.sv:3", smoke: true })).toMatchObject({
    ...{ pass: "C", excuse: ["B", "D"], finish: { file: "tb.sv", line: 3 }, smoke: true },
  });
  expect(() => withFlags(task, { pass: "" })).toThrow("--pass is not valid");
  expect(() => withFlags(task, { fail: "“X”" })).toThrow("curly quotes");
  expect(() => withFlags(task, { finish: "none.sv:3" })).toThrow("not a file");
});
