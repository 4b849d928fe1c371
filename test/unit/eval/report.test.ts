import { expect, test } from "vitest";
import { renderPage } from "../../../src/host/work/eval/report/page.ts";
import { exitCodeOf } from "../../../src/host/work/eval/report/scores.ts";
import { formatReport } from "../../../src/host/work/eval/report/terminal.ts";
import { failure, planOf, runPlan, solvedBy } from "../../support/eval.ts";
import { folderWith } from "../../support/folders.ts";

const reportFor = async (plan, answer) => (await runPlan(planOf(plan), folderWith(), answer)).report;

test("each figure comes from the samples", async () => {
  const rounds = { a: [["pass"], ["fail", "pass"], ["fail", "fail"]], b: [["fail"], ["fail"], ["fail", "pass"]] };
  const report = await reportFor({ samples: "3", baseline: true }, ({ task, sample, mode }) =>
    solvedBy(mode === "plain" ? [task === "b" ? "pass" : "fail"] : rounds[task][sample - 1]),
  );
  const share = (value) => ({ value: expect.closeTo(value, 10) });
  expect(report.models[0]).toMatchObject({
    ...{ model: "m", tasks: 2, solved: 1, passAt1: share(1 / 6), afterLoop: share(1 / 2), baseline: share(1 / 2) },
    passAtK: [
      { k: 1, firstRound: share(1 / 6), afterLoop: share(1 / 2) },
      { k: 2, firstRound: share(1 / 3), afterLoop: share(5 / 6) },
      { k: 3, firstRound: share(1 / 2), afterLoop: share(1) },
    ],
    perSample: { rounds: 1.5, tokens: { input: 150, output: 10 }, seconds: 3 },
  });
  expect(formatReport(report).split("\n", 2)).toEqual([
    "tasks  baseline    pass@1      solved      pass@3      solved@3       rounds  tokens  seconds  model",
    "2      50% (9-91)  17% (1-76)  50% (9-91)  50% (9-91)  100% (34-100)  1.5     160     3        m",
  ]);
  expect(renderPage(report)).toMatch(/<th>a<\/th>.*?2 of 3.*?1 in round 1, baseline 0, fail.*<th>b<\/th>.*?1 of 3/);
});

test.each([
  ["that no fresh container confirmed", solvedBy(["pass"], { isConfirmed: false })],
  ["that no round has", solvedBy(["fail"], { stopped: "pass", verdict: "pass" })],
  ["that solve does not report", solvedBy(["pass"], { stopped: "time" })],
])("a pass %s is none, and a score of zero ends with 0", async (_, solved) => {
  const report = await reportFor({}, () => solved);
  expect(report.models).toMatchObject([{ tasks: 2, solved: 0, passAt1: { value: 0 } }]);
  expect(exitCodeOf(report)).toBe(0);
});

test("a task that passes untouched, or never can, is tried once and counts for no model", async () => {
  const answers = {
    a: solvedBy([], { baseline: "pass" }),
    b: solvedBy([], { baseline: "unsupported", stopped: "unsupported" }),
    c: solvedBy(["fail"]),
  };
  const plan = planOf({ tasks: [..."abc"], models: [{ model: "m" }, { model: "n" }] });
  const { asked, report } = await runPlan(plan, folderWith(), ({ task }) => answers[task]);
  expect(asked).toEqual(["a1", "b1", "c1", "c1"]);
  expect(report).toMatchObject({ done: 2, planned: 2, models: Array(2).fill({ tasks: 1, solved: 0 }) });
  expect(formatReport(report)).toMatch(/^Left out: a: it passes untouched\nLeft out: b: no edit .*: a reason\n/);
  expect(exitCodeOf(await reportFor({}, ({ task }) => answers[task]))).toBe(2);
});

test("names and messages stay text on the page and on the terminal", async () => {
  const hostile = `"'><script>x</script>\u001b[2J\u202e`;
  const plan = {
    tasks: [`${hostile}1`, `${hostile}\n2`, `${hostile}3`],
    models: [{ model: hostile, server: hostile }],
  };
  const report = await reportFor(plan, ({ task }) =>
    task.endsWith("1") ? failure(hostile) : solvedBy([], { baseline: task.endsWith("2") ? "pass" : "fail" }),
  );
  const page = renderPage(report);
  for (const raw of ["<script", `"'>`, "\u001b", "\u202e"]) expect(page).not.toContain(raw);
  expect(page).toMatch(/id="trouble".*&#60;script.*Not complete: 1 of 2 runs.*no result/s);
  const [leftOut, , row] = formatReport(report).split("\n");
  expect(leftOut).toMatch(/\\u\{1b\}.*\\u\{a\}2: it passes untouched$/);
  expect(row).toMatch(/^1 of 2 .*\\u\{202e\}$/);
});
