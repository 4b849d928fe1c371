import { describe, expect, test } from "vitest";
import { formatDigest, formatResult } from "../../src/shared/check/report.ts";
import { aluTask, withBins } from "../support/coverage-task.ts";
import { codesOf, judgeForAll } from "../support/judge.ts";
import { filesOf } from "../support/sim-cases.ts";

const { judge } = judgeForAll();
const placesOf = (result, wanted) =>
  result.diagnostics.filter(({ code }) => code === wanted).map(({ file, line }) => `${file}:${line}`);

describe("a required share", () => {
  test("is weak until the tests together reach it, and the gaps are named", async () => {
    const short = await judge(aluTask("coverage: 100%"));
    expect([short.verdict, short.stage, short.basis]).toEqual(["weak", "coverage", undefined]);
    expect(short.coverage.line).toEqual({ covered: 2, total: 4 });
    expect(placesOf(short, "uncovered")).toEqual(["rtl/alu.sv:6", "rtl/alu.sv:8"]);
    expect(formatDigest(short)).toMatch(/2 of 4 line points \(50%\).*this case was never taken/s);

    const tests = "tests:\n  few:\n  all: { plusargs: +ops=3 }";
    const met = await judge(aluTask(`coverage: { line: 1, toggle: 0.9 }\n${tests}`));
    expect([met.verdict, met.coverage.line]).toEqual(["pass", { covered: 4, total: 4 }]);

    const one = await judge(aluTask(`coverage: 1\n${tests}`), { test: "few" });
    expect([one.verdict, one.stage]).toEqual(["pass", "run"]);
    expect(formatResult(one)).toMatch(/\(not graded\)$/);
  });

  test("counts bins, but none that is ignored, and none that the agent may edit", async () => {
    const bins = withBins("bins add = {0}; bins both = {1}; ignore_bins never = {3};");
    const half = await judge(aluTask("coverage: { functional: 1 }", bins));
    expect([half.verdict, half.coverage.functional]).toEqual(["weak", { covered: 1, total: 2 }]);
    expect(formatResult(half)).toContain("ops_cg.op.both was never hit");
    expect((await judge(aluTask("coverage: { functional: 1 }\nplusargs: +ops=2", bins))).verdict).toBe("pass");
    const own = await judge(aluTask("coverage: { functional: 1 }\nplusargs: +ops=2\nedit: tb.sv", bins));
    expect([own.verdict, codesOf(own)[0]]).toEqual(["weak", "no-coverage"]);
  });

  test("cannot be judged if Verilator ignores a bin, or does not run", async () => {
    const ignored = await judge(
      aluTask("coverage: { functional: 0.1 }", withBins("bins even = {[0:3]} with (item % 2 == 0);")),
    );
    expect(ignored.verdict).toBe("unsupported");
    expect(ignored.diagnostics[0]).toMatchObject({ code: "not-measured", severity: "error", file: "tb.sv", line: 8 });
    const icarus = await judge(aluTask("coverage: 0.1\nsimulators: icarus"));
    expect([icarus.verdict, codesOf(icarus)[0], icarus.coverage]).toEqual(["unsupported", "not-measured", undefined]);
  });

  test("leaves out what a protected file waives, and nothing that an editable one does", async () => {
    const design = (text) => text.replace("      1:", "/* verilator coverage_off */ 1:");
    const edited = await judge(aluTask("coverage: 1", { design }));
    expect([edited.verdict, placesOf(edited, "still-counted")]).toEqual(["weak", ["rtl/alu.sv:6"]]);
    const own = await judge(aluTask("coverage: 1\nedit: []", { design }));
    expect([own.verdict, placesOf(own, "waived")]).toEqual(["pass", ["rtl/alu.sv:6"]]);
    const files = {
      ...aluTask("coverage: 1\nwaivers: off.vlt"),
      "off.vlt": '`verilator_config\ncoverage_off -file "*/alu.sv" -lines 6-9\n',
    };
    const waived = await judge(files);
    expect([waived.verdict, waived.coverage.line.total, placesOf(waived, "waived")]).toEqual([
      "pass",
      2,
      ["off.vlt:2"],
    ]);
  });
});

test("cocotb's runs are measured, and the judge's own covers are no points", async () => {
  const python = await judge(filesOf("test/fixtures/cases/projects/cocotb"), {
    coverage: { gaps: 5 },
    simulators: ["verilator"],
  });
  expect(python.coverage.toggle.covered).toBeGreaterThan(10);
  const asserted = await judge(filesOf("test/fixtures/cases/hdl/pass_sva"), { coverage: { gaps: 5 }, until: "run" });
  expect(asserted.coverage).toMatchObject({ line: { total: 4 }, functional: { total: 0 } });
});

describe("mutation", () => {
  test("tries only what the tests reach, and the rest counts as missed", async () => {
    const result = await judge(aluTask("mutation: 0.9"));
    expect(result.mutation).toMatchObject({ tried: 3, caught: 3, unreached: { count: 6, of: 9 } });
    expect([result.verdict, placesOf(result, "unreached")]).toEqual(["weak", ["rtl/alu.sv:7", "rtl/alu.sv:9"]]);
    expect((await judge(aluTask("mutation: 0.9\ncoverage: 0.5"))).verdict).toBe("pass");
  });

  test("runs every test of every build on a bug", async () => {
    const result = await judge(
      aluTask("mutation: 1\ntests:\n  few:\n  all: { plusargs: +ops=3, parameters: { W: 5 } }"),
    );
    expect([result.verdict, result.mutation]).toEqual(["pass", { tried: 9, caught: 9, survivors: [] }]);
  });
});

test("a check says which seeds it left out, and why", async () => {
  const task = filesOf("test/fixtures/cases/projects/some_seeds_fail");
  const cut = await judge(task);
  expect(cut.leftOut).toEqual([{ test: "default", seeds: ["10-20"], why: "failure" }]);
  expect(formatResult(cut)).toContain("left out: seeds 10-20.");
  expect((await judge(task, { seed: 10 })).verdict).toBe("pass");

  const unseeded = await judge(aluTask("seeds: [4, 5, 9]\nsimulators: icarus"));
  expect(unseeded.leftOut).toEqual([{ test: "default", seeds: ["5", "9"], why: "unseeded" }]);
  const seeded = await judge(aluTask("seeds: [1, 2]\nsimulators: icarus\nplusargs: [+ops=$SEED]"));
  expect(seeded.runs.map(({ output }) => /ops=\d/.exec(output)[0])).toEqual(["ops=1", "ops=2"]);
  const many = await judge(aluTask("tests: { many: { seeds: 103 } }\nsimulators: verilator"));
  expect([many.verdict, many.leftOut]).toEqual(["pass", [{ test: "many", seeds: ["101-103"], why: "limit" }]]);
});

test("a run does not see what the one before it left", async () => {
  const bench = (text) =>
    text.replace(
      "  initial begin",
      `$&
    integer left, data;
    left = $fopen("left.txt", "r");
    data = $fopen("data.txt", "r");
    if (left != 0 || $fgetc(data) != "a") $error("stale");
    left = $fopen("left.txt", "w");
    if ($test$plusargs("spoil")) $fwrite($fopen("data.txt", "w"), "b");`,
    );
  const tests = "tests: { one: { seeds: 3 }, two: { seeds: 3, plusargs: +spoil } }\nsimulators: verilator";
  const result = await judge({ ...aluTask(tests, { bench }), "data.txt": "a" });
  expect([result.verdict, result.runs.length]).toEqual(["pass", 10]);
});
