import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { EvalJournal } from "../../../src/host/work/eval/journal.ts";
import { evalOptions } from "../../../src/host/work/eval/options.ts";
import { exitCodeOf } from "../../../src/host/work/eval/report/scores.ts";
import { failure, planOf, runPlan, solvedBy } from "../../support/eval.ts";
import { folderWith } from "../../support/folders.ts";
import { testJob } from "../../support/home.ts";

const passes = () => solvedBy(["pass"]);

test.each([
  ["nothing", {}, ""],
  ["--silence", { silence: "1h" }, ""],
  ["the number of samples", { samples: "2" }, "a2 b2"],
  ["the choice of tasks", { tasks: ["b", "c"] }, "c1"],
  ["--baseline", { baseline: true }, "a1 b1"],
  ["a task's file", { text: "x" }, "a1 b1"],
  ["the model's digest", { models: [{ model: "m", digest: "new" }] }, "a1 b1"],
  ["the model's server", { models: [{ model: "m", server: "http://127.0.0.1:1/v1" }] }, "a1 b1"],
  ["the lab", { lab: "other" }, "a1 b1"],
  ["--max-rounds", { maxRounds: "2" }, "a1 b1"],
  ["--timeout", { timeout: "2m" }, "a1 b1"],
  ["--mode", { mode: "text" }, "a1 b1"],
  ["--seed", { seed: "7" }, "a1 b1"],
])("after a change of %s, only what it touches is run", async (_, change, expected) => {
  const out = folderWith();
  await runPlan(planOf(), out, passes);
  const { asked, report } = await runPlan(planOf(change), out, passes);
  expect([asked.join(" "), exitCodeOf(report)]).toEqual([expected, 0]);
});

test("a journal that is cut anywhere loses only what was cut, and takes new lines", async () => {
  const out = folderWith();
  const file = join(out, "journal.jsonl");
  const plan = planOf({ tasks: ["一", "二", "三"] });
  const { report } = await runPlan(plan, out, passes);
  const whole = readFileSync(file);
  const property = fc.asyncProperty(fc.nat(whole.length), async (length) => {
    writeFileSync(file, whole.subarray(0, length));
    const kept = String(whole.subarray(0, length)).match(/\d\}\}$/gm)?.length ?? 0;
    expect((await runPlan(plan, out, passes)).asked).toHaveLength(3 - kept);
    expect(await runPlan(plan, out, passes)).toEqual({ asked: [], report });
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a line that is not a result, or one that was taken back, is run again", async () => {
  const out = folderWith();
  const plan = planOf({ tasks: ["a", "b", "c"] });
  appendFileSync(join(out, "journal.jsonl"), `null\n\0\0\n{"format":1,"key":"${plan.draws[0].key}","sample":{}}`);
  expect((await runPlan(plan, out, passes)).asked).toEqual(["a1", "b1", "c1"]);
  await (await EvalJournal.open(out)).forget([plan.draws[1].key]);
  expect((await runPlan(plan, out, passes)).asked).toEqual(["b1"]);
});

test("two writers lose none of each other's lines", async () => {
  const out = folderWith();
  const plans = ["x", "y"].map((model) => planOf({ models: [{ model }], samples: "10" }));
  await Promise.all(plans.map((plan) => runPlan(plan, out, passes)));
  for (const plan of plans) expect((await runPlan(plan, out, passes)).asked).toEqual([]);
});

test("an error is no score, ends with 3, and is run again", async () => {
  const out = folderWith();
  const plan = planOf({ samples: "2" });
  const first = await runPlan(plan, out, ({ task }) => (task === "a" ? failure() : passes()));
  expect([first.asked, exitCodeOf(first.report)]).toEqual([["a1", "b1", "b2"], 3]);
  expect(first.report).toMatchObject({ done: 2, planned: 4, error: { message: "The server is down." } });
  expect(first.report.models).toMatchObject([{ tasks: 1, solved: 1, afterLoop: { value: 1 } }]);
  const second = await runPlan(plan, out, passes);
  expect([second.asked, exitCodeOf(second.report), second.report.error]).toEqual([["a1", "a2"], 0, undefined]);
});

test("three errors in a row end a model's turn, and next time those tasks come last", async () => {
  const out = folderWith();
  const plan = planOf({ tasks: [..."abcd"], models: [{ model: "m" }, { model: "n" }] });
  const answer = ({ model, task }) => (model === "m" && task !== "d" ? failure() : passes());
  const { asked, report } = await runPlan(plan, out, answer);
  expect(asked.join(" ")).toBe("a1 b1 c1 a1 b1 c1 d1");
  expect(report.models).toMatchObject([{ tasks: 0, afterLoop: null, perSample: null }, { tasks: 4 }]);
  expect((await runPlan(plan, out, answer)).asked.join(" ")).toBe("d1 a1 b1 c1");
});

test("bad input and Ctrl-C stop the work at once, and leave no result", async () => {
  const out = folderWith();
  await expect(runPlan(planOf(), out, () => failure("No such model.", 2))).rejects.toMatchObject({ exitCode: 2 });
  const control = new AbortController();
  const interrupted = () => {
    control.abort();
    return solvedBy(["fail"], { stopped: "interrupted" });
  };
  await expect(runPlan(planOf(), out, interrupted, testJob(undefined, control.signal))).rejects.toThrow(/abort/);
  expect((await runPlan(planOf(), out, passes)).asked).toEqual(["a1", "b1"]);
});

test("a folder that cannot be made is bad input", async () => {
  await expect(EvalJournal.open(join(folderWith({ file: "" }), "file/out"))).rejects.toMatchObject({ exitCode: 2 });
});

test.each([
  { samples: "0" },
  { samples: "1e2" },
  { samples: "1001" },
  { first: "" },
  { model: ["a", "b,c"] },
  { baseline: true, mode: "plain" },
])("%j is refused", (flags) => {
  expect(() => evalOptions(flags)).toThrow(expect.objectContaining({ exitCode: 2 }));
});

test("a sample has the same seed for every task and model, and so has its baseline", () => {
  const { draws } = planOf({ samples: "2", seed: "5", baseline: true });
  const each = ["auto 5", "plain 5", "auto 6", "plain 6"];
  expect(draws.map(({ options }) => `${options.mode} ${options.seed}`)).toEqual([...each, ...each]);
});
