import { appendFileSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { markMounted } from "../../src/host/lab/approval/exposure.ts";
import { nodesOf } from "../../src/host/lab/lab-record.ts";
import { RunJournal } from "../../src/host/work/regress/journal.ts";
import { regressOptions } from "../../src/host/work/regress/options.ts";
import { splitRuns } from "../../src/host/work/regress/plan.ts";
import { renderJunit } from "../../src/host/work/regress/report/junit.ts";
import { exitCodeOfRegression } from "../../src/host/work/regress/report/report.ts";
import { formatRegression } from "../../src/host/work/regress/report/terminal.ts";
import { readTasks } from "../../src/host/work/regress/tasks.ts";
import { ResultsFolder } from "../../src/host/work/results/folder.ts";
import { nodeLines } from "../../src/host/work/results/nodes.ts";
import { Slots } from "../../src/workbench/regress/slots.ts";
import { aluTask } from "../support/coverage-task.ts";
import { folderWith, read } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { below, failure, madeUpReport } from "../support/regress.ts";

const FOUR = aluTask("seeds: [1, 2, 3, 4]");

describe("the verdict", () => {
  test.each([
    [{}, "pass", 0, 0],
    [undefined, "incomplete", 3, 1],
    [{ ...failure("no"), verdict: "unsupported" }, "incomplete", 3, 1],
    [{ ...failure("no"), verdict: "weak" }, "fail", 1, 1],
    [{ ...failure("no"), verdict: "timeout" }, "fail", 1, 1],
  ])("with one run that gives %j is %s, in JUnit too", async (outcome, verdict, exitCode, marked) => {
    const { report } = await madeUpReport(FOUR, (seed) => (seed === 3 ? outcome : {}));
    expect([report.verdict, exitCodeOfRegression(report)]).toEqual([verdict, exitCode]);
    expect(renderJunit(report).split(/<(?:failure|error) /)).toHaveLength(marked + 1);
    expect(formatRegression(report).split("\n").at(-1)).toMatch(new RegExp(`^${verdict}: `));
  });

  test("is no pass if a required share was not measured, or is not met", async () => {
    const files = aluTask("coverage: 0.6");
    const coverage = [0, 1].map((count) => ({ file: "rtl/alu.sv", line: 4, count }));
    expect((await madeUpReport(files, () => ({}))).report.verdict).toBe("incomplete");
    const { report } = await madeUpReport(files, () => ({}), { coverage });
    expect([report.verdict, report.tasks[0].verdict]).toEqual(["fail", "weak"]);
    expect(renderJunit(report)).toContain("1 of 2 line points");
  });

  test("says that no bug was injected", async () => {
    const { report } = await madeUpReport(aluTask("mutation: 0.5"), () => ({}));
    expect(formatRegression(report)).toContain("No bugs are injected in a regression");
  });
});

test("failures are grouped by their words, each with its shortest run", async () => {
  const outcomes = [
    failure("lane3: got 'hff, expected 0a (time 900)", "1.5 us"),
    failure("lane12: got 'h1f, expected de (time 20)", "900 ns", { only: "verilator" }),
    failure("the queue is empty", "1"),
    failure("lane1: got 'hxx, expected -7"),
  ];
  const { report } = await madeUpReport(
    aluTask("tests: { a: { seeds: 4, sweep: { W: [8] } } }"),
    (seed) => outcomes[seed - 1],
  );
  expect(report.runs.map(({ group }) => group)).toEqual([0, 0, 1, 0]);
  expect(report.groups[0].shortest.command).toMatch(/^airlab check \S+ --test 'a:W=8' --seed 2 --simulator verilator$/);
});

test("one assert of Python is one group, whatever it shows of its values", async () => {
  const shown = ["b'\\x00\\t' == b'a'", "[] == ['word']"].map((values) =>
    failure(`t failed: AssertionError: assert ${values}`),
  );
  expect((await madeUpReport(FOUR, (seed) => shown[seed % 2])).report.groups).toHaveLength(1);
});

test("shards have each run once, in parts of one size", () => {
  const tests = fc.array(fc.record({ build: fc.constantFrom("a", "b"), count: fc.integer({ min: 1, max: 30 }) }), {
    minLength: 1,
  });
  const property = fc.property(tests, fc.integer({ min: 1, max: 40 }), (made, of) => {
    const planned = made.map(({ build, count }, id) => ({ id, build, seeds: [...Array(count).keys()] }));
    const runsOf = (some) => some.flatMap(({ id, seeds }) => seeds.map((seed) => `${id} ${seed}`));
    const parts = splitRuns(planned, of).map(runsOf);
    expect(parts.flat().sort()).toEqual(runsOf(planned).sort());
    expect(
      Math.max(...parts.map(({ length }) => length)) - Math.min(...parts.map(({ length }) => length)),
    ).toBeLessThan(2);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [3, 100, 10, 3],
  [8, 25, 10, 2],
  [8, 5, 10, 1],
])("%i cores and %i bytes run pieces of %i bytes %i at a time", async (cores, memory, need, most) => {
  const slots = new Slots(cores, memory);
  let [running, peak] = [0, 0];
  const work = async () => {
    peak = Math.max(peak, ++running);
    await setImmediate();
    running--;
  };
  await Promise.all(Array.from({ length: 20 }, () => slots.run(() => need, work)));
  expect(peak).toBe(most);
});

test("a torn line of the journal loses only its own run, and a run of other sources does not count", () => {
  const file = join(folderWith(), "journal.jsonl");
  const entry = (seed) => ({
    run: { task: "t", test: "a", seed, key: "k", node: "n", outcome: { verdict: "pass", seconds: 0, log: "a.log" } },
  });
  const journal = new RunJournal(file);
  journal.add(entry(1));
  appendFileSync(file, JSON.stringify({ format: 1, ...entry(2) }).slice(0, -2));
  journal.add(entry(3));
  const known = (key) =>
    [1, 2, 3].filter((seed) => new RunJournal(file).run({ task: { name: "t" }, name: "a", key }, seed));
  expect([known("k"), known("other")]).toEqual([[1, 3], []]);
});

describe("the results' folder", () => {
  const claim = (path, root = folderWith()) => ResultsFolder.claim(testJob(root).home, path);
  const piece = (file, isFirst = true) => ({ file, data: "eA==", isFirst });

  test("is not one in which a user's files would be replaced", () => {
    const folder = folderWith({ "runs/mine.txt": "" });
    expect(() => claim(folder)).toThrow('has a "runs" that airlab did not write');
    const other = folderWith({ "notes.txt": "" });
    claim(other).write("runs/a", "");
    expect(claim(other).path).toBe(other);
  });

  test("takes no path out of it, and follows no link", () => {
    const [outside, folder] = [folderWith({ secret: "mine" }), claim(folderWith())];
    symlinkSync(outside, join(folder.path, "runs"));
    for (const name of ["a.log", "b.log"]) symlinkSync(join(outside, "secret"), join(folder.path, name));
    for (const file of ["../x", "/x", "a/../../x", "runs/secret", "runs/new/x"])
      expect(() => folder.keep(piece(file)), file).toThrow();
    expect(() => folder.keep(piece("a.log", false))).toThrow();
    expect(() => folder.remove("runs/secret")).toThrow();
    folder.keep(piece("b.log"));
    folder.remove("runs");
    expect([readdirSync(outside), read(outside, "secret"), read(folder.path, "b.log")]).toEqual([
      ["secret"],
      "mine",
      "x",
    ]);
  });

  test("is not reached through a link that a lab could have made", async () => {
    const [root, workspace, outside] = [folderWith(), folderWith(), folderWith()];
    symlinkSync(outside, join(workspace, "out"));
    await markMounted(testJob(root).home, [{ source: workspace, writable: true }]);
    expect(() => claim(join(workspace, "out"), root)).toThrow("could have made");
    expect(existsSync(join(outside, ".airlab-results"))).toBe(false);
  });
});

test("tasks are found below a folder, but not through a link, and a broken one is named", async () => {
  const folder = folderWith({
    ...below("ip/a/", FOUR),
    ...below("b/", FOUR),
    ...below("b/old/", FOUR),
    ...below("node_modules/c/", FOUR),
  });
  symlinkSync(folderWith(FOUR), join(folder, "link"));
  const job = testJob(folderWith());
  expect((await readTasks(job, [folder, join(folder, "b/task.yaml")])).map(({ name }) => name)).toEqual(["b", "ip/a"]);
  appendFileSync(join(folder, "ip/a/task.yaml"), "data: absent.hex\n");
  await expect(readTasks(job, [folder])).rejects.toThrow(/^ip\/a: .*absent.hex/);
  await expect(readTasks(job, [join(folder, "b/rtl")])).rejects.toThrow("no task.yaml in or below");
});

test.each([
  [{ shard: "0/2" }, "--shard cannot"],
  [{ shard: "3/2" }, "--shard cannot"],
  [{ seeds: "1e3" }, "--seeds cannot"],
  [{ memory: "8" }, "--memory cannot"],
  [{ rerun: true, firstSeed: "3" }, "--rerun and --first-seed"],
  [{ array: "3" }, "are for Slurm"],
  [{ slurm: true, sbatch: ["-p sim"] }, "--sbatch cannot"],
  [{ slurm: true, sbatch: ["--array=1"] }, "--sbatch cannot"],
])("%j is refused", (flags, message) => {
  expect(() => regressOptions(flags)).toThrow(message);
});

test("a node whose lab was not seen to its end, or not sealed, is not called quiet", () => {
  const seal = (ok) => [{ id: "a", title: "a", ok, detail: "" }];
  const lab = (id, node, more) => ({ id, node, seal: seal(true), attempts: [], isComplete: false, ...more });
  const labs = [
    lab("1", "a"),
    lab("1", "a", { isComplete: true }),
    lab("2", "b"),
    lab("3", "c", { seal: seal(false), error: "Open." }),
  ];
  expect(nodeLines(nodesOf(labs))).toEqual([
    "a: sealed, no network attempt",
    "b: sealed, no network attempt seen, but 1 of 1 lab could not be watched to the end",
    "c: NOT SEALED, nothing ran",
    "  Open.",
  ]);
});
