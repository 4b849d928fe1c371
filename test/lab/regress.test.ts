import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { airlab, startAirlab, until } from "../support/cli.ts";
import { aluTask } from "../support/coverage-task.ts";
import { folderWith, read } from "../support/folders.ts";
import { below, essenceOf, slowTask } from "../support/regress.ts";
import { filesOf } from "../support/sim-cases.ts";

const regress = (cwd, ...args) => airlab(["regress", ...args, "--json"], { cwd });
const repeat = (cwd, command) => airlab([], { cwd, program: ["sh", "-c", `${command} --json`] });
const failing = ({ runs }) => runs.filter(({ verdict }) => verdict !== "pass");
const firstError = ({ diagnostics }) => diagnostics.find(({ code }) => code === "sim-error").message;

test("every seed is listed, and the printed command repeats a failure; a rerun takes only those", async () => {
  const cwd = folderWith(below("設計 a/", filesOf("test/fixtures/cases/projects/some_seeds_fail")));
  const { stdout, exitCode } = await airlab(["regress", "設計 a", "--out", "out"], { cwd });
  const report = JSON.parse(read(cwd, "out/results.json"));
  expect([exitCode, report.verdict]).toEqual([1, "fail"]);
  expect(report.runs.map(({ seed }) => seed)).toEqual(Array.from({ length: 20 }, (_, at) => at + 1));
  expect(stdout).toContain("passed 1-8, 10-16, 19-20; failed 9, 17-18");
  expect(report.groups.map(({ count, shortest }) => [count, shortest.seed, shortest.time])).toEqual([[3, 9, "3"]]);
  expect(report.groups[0].picture.names.slice(0, 3).sort()).toEqual(["a", "b", "s"]);
  expect(report.nodes).toMatchObject([{ attempts: [], lost: 0, labs: 1 }]);
  for (const { log } of report.runs) expect(read(log).match(/^txn /gm)).toHaveLength(20);
  for (const { waves } of failing(report)) expect(read(waves)).toContain("$enddefinitions");
  const again = await repeat(cwd, /repeat: +(.*)/.exec(stdout)[1]);
  expect([again.json.verdict, firstError(again.json)]).toEqual(["fail", report.groups[0].error.message]);

  const timeOf = (seed) => statSync(report.runs[seed - 1].log).mtimeMs;
  const before = [timeOf(8), timeOf(9)];
  const same = await regress(cwd, "設計 a", "--out", "out", "--rerun");
  expect(essenceOf(same.json)).toEqual(essenceOf(report));
  expect([timeOf(8) === before[0], timeOf(9) === before[1]]).toEqual([true, false]);

  writeFileSync(join(cwd, "設計 a/dut.sv"), read(cwd, "設計 a/dut.sv").replace("a==4'd13", "0"));
  const { json } = await regress(cwd, "設計 a", "--out", "out", "--rerun");
  expect([json.verdict, json.runs.map(({ seed }) => seed), json.notRepeated]).toEqual(["pass", [9, 17, 18], 17]);
  expect(
    readdirSync(join(cwd, "out/runs")).map((task) => readdirSync(join(cwd, "out/runs", task, "default/9"))),
  ).toEqual([["verilator.log"]]);
});

test("no kind of trouble in one task stops the others, or passes", async () => {
  const sva = filesOf("test/fixtures/cases/hdl/pass_sva");
  const cwd = folderWith({
    ...below(
      "good/",
      aluTask(
        "tests:\n  few: { tags: quick }\n  all: { plusargs: +ops=3, sweep: { W: [4, 5] }, seeds: 2 }\ncoverage: 1",
      ),
    ),
    ...below("ip/broken/", aluTask("seeds: [1, 2]", { design: (text) => text.replace(";", "") })),
    ...below("ip/idle/", aluTask("", { bench: (text) => text.replace("256 * ops", "0") })),
    ...below("ip/narrow/", aluTask("coverage: 1")),
    ...below("misnamed/", aluTask("finish: tb.sv:1")),
    ...below(
      "split/",
      aluTask("", { design: (text) => text.replace("a + b", "`ifdef VERILATOR 0 `else a + b `endif") }),
    ),
    ...below("vacuous/", { ...sva, "tb.sv": sva["tb.sv"].replace("en = 1", "en = 0") }),
    // Verilator has no x, so it is set aside, on every seed.
    ...below(
      "x/",
      aluTask("seeds: [1, 2]", {
        bench: (text) => text.replace("$finish", `a = 'x; #1 if (y !== 4'bxxxx) $error("no x"); $finish`),
      }),
    ),
  });
  const { json, exitCode } = await regress(cwd, "--out", "out");
  expect(exitCode).toBe(1);
  expect(json.runs.map(({ task, test, seed, verdict }) => `${task} ${test} ${seed} ${verdict}`)).toEqual([
    ...["few 1", "all:W=4 1", "all:W=4 2", "all:W=5 1", "all:W=5 2"].map((run) => `good ${run} pass`),
    ...["ip/broken default 1 compile-error", "ip/broken default 2 compile-error", "ip/idle default 1 weak"],
    ...[
      "ip/narrow default 1 pass",
      "misnamed default 1 not-run",
      "split default 1 disagree",
      "vacuous default 1 pass",
      "x default 1 pass",
      "x default 2 pass",
    ],
  ]);
  expect(json.tasks.map(({ verdict }) => verdict)).toEqual([
    "pass",
    "fail",
    "fail",
    "weak",
    "incomplete",
    "fail",
    "vacuous",
    "pass",
  ]);
  expect(json.tasks[4].diagnostics[0].message).toContain("has no $finish");
  expect(read(json.runs[3].log)).toContain("ops=3 W=5");
  expect(read(json.runs[5].log)).toMatch(/^rtl\/alu.sv:2.*syntax error/);
  expect(read(json.files.lcov)).toContain(`SF:${cwd}/ip/narrow/rtl/alu.sv\n`);
  expect(read(json.files.junit).match(/<(failure|error) /g)).toHaveLength(8);
  expect(json.groups.at(-1).error.hint).toContain("verilator says fail, icarus says pass");

  const some = await regress(cwd, "good", "--tag", "quick", "--out", "some");
  expect([some.exitCode, some.json.runs.length, some.json.tasks[0].diagnostics[0].code]).toEqual([0, 1, "not-graded"]);
});

test.each(["SIGINT", "SIGKILL"])(
  "after %s, what was not run is no pass, and the same command goes on",
  async (signal) => {
    const files = slowTask(150, "tests: { t: { seeds: 24 } }");
    const cwd = folderWith({ ...files, "dut.sv": files["dut.sv"].replace("a == 5", "0") });
    const args = ["regress", "--out", "out", "--jobs", "1", "--json"];
    const { child, done } = startAirlab(args, { cwd });
    const runs = () => join(cwd, "out/runs", readdirSync(join(cwd, "out/runs"))[0], "t");
    await until(() => child.exitCode !== null || (existsSync(join(cwd, "out/runs")) && existsSync(join(runs(), "5"))));
    child.kill(signal);
    const cut = await done;
    if (signal === "SIGINT") {
      expect([cut.exitCode, cut.json.verdict, cut.json.runs.at(-1)], cut.stderr).toMatchObject([
        130,
        "incomplete",
        { verdict: "not-run", log: null },
      ]);
      expect(read(cwd, "out/junit.xml")).toContain('<error message="not-run"');
    } else expect(existsSync(join(cwd, "out/results.json"))).toBe(false);

    const first = statSync(join(runs(), "1/verilator.log")).mtimeMs;
    const { json, stderr } = await airlab(args, { cwd });
    expect([json.verdict, json.runs.length], stderr).toEqual(["pass", 24]);
    expect(stderr).toMatch(/\b[4-9] of 24 runs are done already/);
    expect(statSync(join(runs(), "1/verilator.log")).mtimeMs).toBe(first);
  },
);

test("shards merge to what one regression gives; a missing one, or one of other sources, is no pass", async () => {
  const cwd = folderWith(slowTask(0, "tests: { one: { seeds: 20 }, two: { seeds: [30, 31] } }\nwaves: fst"));
  const whole = await regress(cwd, "--coverage", "--out", "whole");
  expect(readFileSync(failing(whole.json)[0].waves)[0]).toBe(0);
  expect(whole.json.groups[0].picture.rows.length).toBeGreaterThan(0);
  for (const part of [1, 2])
    expect((await regress(cwd, "--coverage", "--shard", `${part}/2`, "--out", `s${part}`)).json.runs).toHaveLength(11);
  const merged = await regress(cwd, "--out", "merged", "--merge", "s1", "s2");
  expect(essenceOf(merged.json)).toEqual(essenceOf(whole.json));
  expect(read(cwd, "merged/coverage.info")).toBe(read(cwd, "whole/coverage.info"));
  expect(merged.json.runs.every(({ log }) => log.startsWith(`${cwd}/merged/`) && existsSync(log))).toBe(true);

  const half = await regress(cwd, "--out", "merged", "--merge", "s1");
  expect(half.json.runs.filter(({ verdict }) => verdict === "not-run")).toHaveLength(11);
  expect(half.json.verdict).not.toBe("pass");

  rmSync(join(cwd, "merged"), { recursive: true });
  writeFileSync(join(cwd, "dut.sv"), `${read(cwd, "dut.sv")}\n`);
  const stale = await regress(cwd, "--out", "merged", "--merge", "s1", "s2");
  expect([stale.exitCode, stale.json.error.message]).toEqual([2, expect.stringContaining("is of other sources")]);
});

test("a run's coverage that was changed in the results meets no share", async () => {
  const cwd = folderWith(aluTask("coverage: 1\nsimulators: verilator"));
  const [{ log }] = (await regress(cwd, "--shard", "1/1", "--out", "out")).json.runs;
  const file = join(log, "../coverage.dat.gz");
  writeFileSync(file, gzipSync(`${gunzipSync(readFileSync(file))}`.replace(/ 0$/gm, " 1")));
  const { json } = await regress(cwd, "--out", "out", "--merge", "out");
  expect([json.verdict, json.tasks[0].diagnostics[0].code]).toEqual(["incomplete", "not-measured"]);
});

test("a failure that does not repeat for its waveform says so", async () => {
  const bench = (text) =>
    text.replace("  initial begin", `  import "DPI-C" function int getpid();\n$&\n    $error("pid %0d", getpid());`);
  const { json } = await regress(folderWith(aluTask("", { bench })), "--out", "out");
  expect(json.tasks[0].diagnostics.map(({ code }) => code)).toContain("other-waves");
});

test("check keeps the whole log, the files that a run wrote, and the waveform of its failure", async () => {
  const bench = (text) =>
    text.replace(
      "  initial begin",
      `$&\n    $fdisplay($fopen("../up.txt"), "kept");\n    repeat (50000) $display("日本語 is a long line of text");`,
    );
  const design = (text) => text.replace("a & b", "a | b");
  const cwd = folderWith(
    below("t/", aluTask("tests:\n  few:\n  all: { plusargs: +ops=2 }\nsimulators: verilator", { bench, design })),
  );
  const { json } = await airlab(["check", "t", "--test", "ALL", "--seed", "7", "--out", "out", "--json"], { cwd });
  const run = join(cwd, "out/runs/all/7");
  expect(json).toMatchObject({
    verdict: "fail",
    waves: `${run}/waves.vcd`,
    runs: [{ test: "all", seed: 7, log: `${run}/verilator.log` }],
  });
  expect(read(run, "verilator.log").match(/^日本語 is a long line of text$/gm)).toHaveLength(50_000);
  expect(read(run, "verilator.log")).toMatch(/%Error: tb.sv:14.*\[airlab stopped the run after 50 failures\]\n$/s);
  expect(read(run, "verilator.log")).not.toMatch(/\{\w{20} /);
  expect(JSON.parse(read(cwd, "out/results.json"))).toEqual(json);
  expect(read(cwd, "out/junit.xml")).toMatch(/name="verdict".*<failure/);

  const wrong = await airlab(["check", "t", "--test", "al", "--out", "out"], { cwd });
  expect([wrong.exitCode, wrong.stderr, existsSync(run)]).toEqual([
    2,
    expect.stringContaining('Did you mean "all"?'),
    true,
  ]);
  await airlab(["check", "t", "--test", "few", "--out", "out", "--simulator", "icarus", "--waves", "w.fst"], { cwd });
  expect([read(cwd, "out/runs/few/1/icarus/_up/up.txt"), existsSync(run)]).toEqual(["kept\n", false]);
  expect(readFileSync(join(cwd, "w.fst"), "latin1")).toContain("Icarus");
});
