import fc from "fast-check";
import { expect, test } from "vitest";
import { loadTask } from "../../src/shared/task/load.ts";
import { takeSnapshot } from "../../src/shared/task/snapshot.ts";
import { casesOf, chooseCases, folderNameOf } from "../../src/shared/task/tests.ts";
import { WorkingCopy } from "../../src/workbench/agent/worker/working-copy.ts";
import { aluTask } from "../support/coverage-task.ts";
import { folderWith } from "../support/folders.ts";

const load = (keys, files) => loadTask(folderWith({ ...aluTask(keys), ...files }));
const TESTS = `plusargs: +a=1
defines: D=1
parameters: { P: 1 }
seeds: [7, 8]
sweep: { W: [8, 16, 8] }
coverage: { line: 57%, functional: 1 }
waves: FST
tests:
  smoke:
  長い: { plusargs: [a=2, +vec=more.hex], defines: D=2, seeds: 50, tags: [nightly, slow], parameters: { W: 4 }, timeout: 99 }
  1: { sweep: { N: [true, 0x10] }, parameters: { W: 2 }, seeds: [5], env: { X: y }, top: other, tags: nightly }
`;

test("a test adds to the task's keys, and a key with no value is a test too", async () => {
  const task = await load(TESTS);
  const cases = casesOf(task);
  expect(cases.map(({ name, seeds }) => [name, seeds])).toEqual([
    ["1:N=true", [5]],
    ["1:N=0x10", [5]],
    ["smoke:W=8", [7, 8]],
    ["smoke:W=16", [7, 8]],
    ["長い", 50],
  ]);
  expect(cases[4].keys).toEqual({
    ...{ top: "tb", env: {}, timeout: 99, parameters: { P: "1", W: "4" } },
    ...{ plusargs: ["+a=2", "+vec=more.hex", "+a=1"], defines: ["D=1", "D=2"] },
  });
  expect([task.coverage, task.waves]).toEqual([{ line: 0.57, functional: 1 }, "fst"]);
});

test("a test may be named as a project names its configurations", async () => {
  expect(casesOf(await load("tests:\n  axi4_+cdc_-or.w=8:")).map(({ name }) => name)).toEqual(["axi4_+cdc_-or.w=8"]);
});

test("a file that only a test names goes to the lab, and the agent's copy has the same tests", async () => {
  const snapshot = takeSnapshot(await load(TESTS, { "more.hex": "1" }));
  expect([...snapshot.files.keys()]).toContain("more.hex");
  const copy = await loadTask(new WorkingCopy(folderWith(), snapshot).folder);
  expect([casesOf(copy), copy.coverage]).toEqual([casesOf(snapshot.task), snapshot.task.coverage]);
});

test("what earlier runs wrote is no part of a task", async () => {
  const files = { "out/.airlab-results": "", "out/runs/a.hex": "", "out/results.json": "", "runs/b.hex": "" };
  expect([...takeSnapshot(await load("data: .", files)).files.keys()].filter((name) => /hex|json/.test(name))).toEqual([
    "runs/b.hex",
  ]);
});

test.each([
  [{ tests: ["SMOKE"] }, ["smoke:W=8", "smoke:W=16"]],
  [{ tests: ["smoke:W=8", "長*"] }, ["smoke:W=8", "長い"]],
  [{ tags: ["nightly"], tests: ["*true"] }, ["1:N=true"]],
  [{ tests: ["smok"] }, 'Did you mean "smoke"?'],
  [{ tags: ["fast"] }, "nightly"],
  [{ tags: ["slow"], tests: ["smoke"] }, "Leave out"],
])("%j chooses %j", async (choice, expected) => {
  const cases = casesOf(await load(TESTS));
  const choose = () => chooseCases(cases, choice).map(({ name }) => name);
  if (Array.isArray(expected)) expect(choose()).toEqual(expected);
  else expect(choose).toThrow(expect.objectContaining({ remedy: expect.stringContaining(expected) }));
});

test.each([
  ["tests:\n  - name: a", /with no dash/],
  ["tests: { a: { seed: 3 } }", /Did you mean "seeds"/],
  ["tests: { a: { seeds: 0 } }", /a number of seeds/],
  ["tests: { a: { seeds: [] } }", /a number of seeds/],
  ["tests: { a/b: {} }", /Name a test/],
  ["tests: { a: { plusargs: +verilator+seed+1 } }", /simulator's options/],
  ["tests: { a: { env: { LD_PRELOAD: x } } }", /could hide a failure/],
  ["tests: { a: {}, A: {} }", /Rename one/],
  ["sweep: { W: [] }", /each parameter's values/],
  [`sweep: { ${[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((name) => `${name}: [1, 2, 3]`)} }`, /Keep them to 10000/],
  ["tests: { a: { seeds: 600000, sweep: { W: [1, 2] } } }", /Keep them to 10000 and 1000000/],
  ["coverage: 90", /such as 0.9 or 90%/],
  ["coverage: { lines: 1 }", /Did you mean "line"/],
])("%s is refused", async (keys, remedy) => {
  await expect(load(keys).then(takeSnapshot)).rejects.toMatchObject({
    exitCode: 2,
    remedy: expect.stringMatching(remedy),
  });
});

test("a name becomes one part of a path, which no other name has", () => {
  const name = fc.oneof(fc.string({ unit: "grapheme", minLength: 1 }), fc.stringMatching(/^[./:@_~a]{1,4}$/));
  const property = fc.property(name, name, (one, other) => {
    expect(folderNameOf(one)).toMatch(/^[^./\0-][^/\0]*$/);
    expect(folderNameOf(one) === folderNameOf(other)).toBe(one === other);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
