import { expect, test } from "vitest";
import { assignSteps } from "../../src/host/lab/traffic/assign-steps.ts";
import { parseLogLine, readTraffic, sendCanaries } from "../../src/host/lab/traffic/client.ts";
import { analyzeTraffic } from "../../src/host/lab/traffic/watched.ts";
import { planCanaries } from "../../src/shared/traffic/canaries.ts";

const canary = (phase) => ({ kind: "look-up", protocol: "dns", host: `${phase}.canary.invalid` });
const seen = (phase, time, changes = {}) => ({
  protocol: "dns",
  host: canary(phase).host,
  count: 1,
  first: time,
  last: time,
  bursts: [[time, 1]],
  ...changes,
});
const canaries = [
  { phase: "before", started: 1000, ended: 1100, sent: [canary("before")] },
  { phase: "after", started: 90_000, ended: 90_100, sent: [canary("after")] },
];
const [before, after] = [seen("before", 1050), seen("after", 90_050)];
const quiet = { attempts: [before, after], counted: 2, logged: 2, unrouted: 0, overflow: 0, faults: [], taken: 91_000 };

function judge(changes, runs = canaries) {
  const { watched, attempts } = analyzeTraffic({ snapshot: changes && { ...quiet, ...changes }, canaries: runs });
  return { failed: watched.filter(({ ok }) => !ok).map(({ id }) => id), attempts };
}

test("canaries alone are a quiet, watched run", () => {
  expect(judge({})).toEqual({ failed: [], attempts: [] });
});

test.each([
  ["a dead sentinel", undefined, canaries, "sentinel-alive"],
  ["a fault", { faults: ["The packet log stopped."] }, canaries, "sentinel-alive"],
  ["a missed first canary", { attempts: [after] }, canaries, "canaries-before"],
  ["a missed last canary", { attempts: [before] }, canaries, "canaries-after"],
  ["no last canary", { attempts: [before] }, [canaries[0]], "canaries-after"],
  ["an empty run of canaries", { attempts: [before] }, [canaries[0], { ...canaries[1], sent: [] }], "canaries-after"],
])("%s is not watched", (_, changes, runs, id) => {
  expect(judge(changes, runs)).toEqual({ failed: [id], attempts: [] });
});

test.each([{ counted: 9 }, { unrouted: 7 }])("what only the kernel counted is a finding: %j", (changes) => {
  expect(judge(changes)).toMatchObject({ failed: ["kernel-counters"], attempts: [{ protocol: "unknown", count: 7 }] });
});

test("a canary that only the kernel counted is not a finding", () => {
  expect(judge({ attempts: [before], logged: 1 })).toEqual({
    failed: ["canaries-after", "kernel-counters"],
    attempts: [],
  });
});

test("the last ICMP canary never repeats the first, which would look like a leak", () => {
  const drawn = (phase) =>
    Array.from({ length: 300 }, () => planCanaries(phase).find(({ kind }) => kind === "ICMP").address);
  const first = new Set(drawn("before"));
  expect(drawn("after").filter((address) => first.has(address))).toEqual([]);
});

test("a workload cannot hide behind a canary", () => {
  const repeated = seen("before", 1050, {
    count: 2,
    bursts: [
      [1050, 1],
      [5000, 1],
    ],
  });
  expect(judge({ attempts: [repeated, after] }).attempts).toMatchObject([{ count: 1, bursts: [[5000, 1]] }]);
  for (const copy of [seen("before", 1060, { process: "curl" }), seen("other", 1060), seen("after", 50_000)]) {
    expect(judge({ attempts: [before, copy, after] })).toEqual({ failed: [], attempts: [copy] });
  }
});

test("an attempt that recurs is listed under each step", () => {
  const steps = [
    { id: "all", started: 0, ended: 100 },
    { id: "edit", started: 40, ended: 60 },
  ];
  const attempt = {
    protocol: "dns",
    count: 7,
    first: 10,
    last: 205,
    bursts: [
      [10, 1],
      [50, 2],
      [70, 1],
      [200, 3],
    ],
  };
  expect(assignSteps([attempt], steps)).toEqual([
    { protocol: "dns", step: "all", count: 2, first: 10, last: 70 },
    { protocol: "dns", step: "edit", count: 2, first: 50, last: 50 },
    { protocol: "dns", count: 3, first: 200, last: 205 },
  ]);
});

test.each([
  ["/opt/opencode/opencode run Say something.", { step: "run" }],
  ["/opt/opencode/opencode serve --hostname=127.0.0.1", { step: "edit" }],
  ["git-remote-http origin", { step: "edit", orStep: "run" }],
  [undefined, { step: "edit", orStep: "run" }],
])("of two steps that run side by side, %s is known as %j", (command, named) => {
  const attempt = { protocol: "dns", command, count: 1, first: 50, last: 50 };
  const steps = [
    { id: "run", started: 0, ended: 100 },
    { id: "edit", started: 40, ended: 60 },
  ];
  expect(assignSteps([attempt], steps)).toEqual([{ ...attempt, ...named }]);
});

test("only a line with an attempt is read as one", () => {
  expect(parseLogLine(JSON.stringify({ attempt: before }))).toEqual(before);
  for (const line of ["", "null", '{"watching":true}', '{"attempt":1}', "[WARN tini]"])
    expect(parseLogLine(line)).toBeUndefined();
});

test("a box that fails gives no snapshot and no canaries", async () => {
  const box = { run: async () => ({ exitCode: 1, stdout: "", stderr: "no such container", timedOut: false }) };
  await expect(readTraffic(box)).rejects.toThrow("The sentinel does not answer: no such container");
  expect(await sendCanaries(box, "after")).toMatchObject({ phase: "after", sent: [], error: "no such container" });
});
