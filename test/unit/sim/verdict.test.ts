import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asset } from "../../../src/host/assets.ts";
import { withEveryKey } from "../../../src/shared/task/schema.ts";
import { mark, UVM_SUMMARY } from "../../../src/workbench/judge/instrument/marks.ts";
import { combine } from "../../../src/workbench/judge/rules/opinions.ts";
import { judgeRun } from "../../../src/workbench/judge/rules/run-verdict.ts";
import { TranscriptReader } from "../../../src/workbench/judge/run/transcript.ts";
import { readVerilatorLine } from "../../../src/workbench/judge/simulators/verilator/messages.ts";

const SECRET = "0123456789abcdef0123";
const finishAt = (time) => `${mark(SECRET, "event", `0 ${time}`)}\n`;
const guest = (text) => mark(SECRET, "open") + text + mark(SECRET, "close");

function transcriptOf(chunks, patterns = {}) {
  const reader = new TranscriptReader({
    secret: SECRET,
    readLine: readVerilatorLine,
    isNotTestbench: () => false,
    isFinish: (checkpoint) => checkpoint === 0,
    reportIn: () => undefined,
    isTooEarly: () => false,
    maxFailures: 50,
    ...patterns,
  });
  for (const chunk of chunks) reader.read(chunk);
  return reader.end();
}

function verdictOf(output, { uvm = false, ending = { exitCode: 0 }, task = {} } = {}) {
  const program = {
    unit: { parts: [], linesOf: () => [] },
    checkpoints: [{ kind: "finish" }],
    survey: { speakers: [], exits: [], threads: [] },
    uvm,
  };
  return judgeRun(
    withEveryKey(task),
    program,
    { transcript: transcriptOf([output]), ending, powerup: "zero" },
    "verilator",
  ).verdict;
}

describe("UVM logs", () => {
  const read = (name) => readFileSync(asset("test/fixtures/cases/uvm-logs", name), "utf8");
  /** The log as the judge's build would have printed it: with its marks, and its name for the testbench. */
  const marked = (log) =>
    log
      .replace(UVM_SUMMARY, mark(SECRET, "summary") + UVM_SUMMARY)
      .replace(/- \S+ Verilog \$finish\n/, finishAt(/\$finish at (\d+)/.exec(log)[1]))
      .replaceAll("%Error: tb.sv", "%Error: airlab_part1.sv");

  test.each(
    read("expected.tsv")
      .trim()
      .split("\n")
      .slice(1)
      .map((row) => row.split("\t")),
  )("%s is %s: %s", (name, verdict) => {
    expect(verdictOf(marked(read(name)), { uvm: true })).toBe(verdict);
  });

  test("a good log that is only printed is no pass", () => {
    const good = read("good.log");
    expect(verdictOf(good, { uvm: true })).toBe("no-finish");
    expect(verdictOf(good + finishAt(5), { uvm: true })).toBe("fail");
    expect(verdictOf(good + marked(good), { uvm: true })).toBe("fail");
    expect(verdictOf(finishAt(5), { uvm: true })).toBe("fail");
  });
});

test("a finish does not excuse what comes after it", () => {
  expect(verdictOf(finishAt(5))).toBe("pass");
  expect(verdictOf(finishAt(5), { ending: { exitCode: 139 } })).toBe("fail");
  expect(verdictOf(finishAt(5), { ending: { exitCode: -1, stoppedBy: "time" } })).toBe("timeout");
  expect(verdictOf(finishAt(5), { ending: { exitCode: -1, stoppedBy: "output" } })).toBe("timeout");
});

test("no text without the secret is a pass", () => {
  const pieces = fc.constantFrom("{", " event 0 5}", "\n", SECRET.slice(1), "- tb.sv:1: Verilog $finish", "PASSED");
  fc.assert(
    fc.property(fc.array(pieces), (parts) => verdictOf(parts.join("")) === "no-finish"),
    { seed: 1 },
  );
});

test("the pass pattern counts before $finish and in a final block, but not between them", () => {
  const seen = (text) => transcriptOf([text], { pass: /PASS/ }).passSeen;
  expect(seen(`PASS${finishAt(1)}`)).toBe("running");
  expect(seen(`${finishAt(1)}PASS\n`)).toBe(false);
  expect(seen(`${finishAt(1)}${mark(SECRET, "final")}PASS\n`)).toBe("final");
});

test("a flood of warnings does not push out an error", () => {
  const flood = "[1] %Warning: airlab_part1.sv:1: w\n".repeat(5000);
  expect(verdictOf(`${flood}[2] %Error: airlab_part1.sv:2: e\n${finishAt(5)}`)).toBe("fail");
});

test("an editable file's text cannot make the pass pattern, or break the fail pattern", () => {
  const patterns = { pass: /PASS/, fail: /BAD/ };
  expect(transcriptOf([`PA${guest("SS\nPASS\n")}\nB${guest("\n")}AD\n`], patterns)).toMatchObject({
    passSeen: false,
    failLine: "BAD",
  });
});

test("evidence does not depend on how the output is cut into pieces", () => {
  const piece = fc.constantFrom("PA", "SS", "BAD", "\n", guest("PASS\n"), finishAt(1), "UVM_ERROR @ 1: x\n", "{");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), fc.integer({ min: 1, max: 40 }), (parts, size) => {
      const text = parts.join("");
      const patterns = { pass: /PASS/, fail: /BAD/ };
      expect(transcriptOf(text.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [], patterns)).toEqual(
        transcriptOf([text], patterns),
      );
    }),
    { seed: 1 },
  );
});

test("an endless line is read in bounded pieces, and a mark in it is found wherever it is cut", () => {
  const text = `${"{".repeat(70_000)}${finishAt(9)}`;
  for (let cut = 69_990; cut < text.length; cut++) {
    const { events, excerpt } = transcriptOf([text.slice(0, cut), text.slice(cut)]);
    expect([events, excerpt.length < 9000]).toEqual([[{ checkpoint: 0, time: "9" }], true]);
  }
});

test.each([
  [["pass", "pass"], "pass"],
  [["pass", "timeout"], "disagree"],
  [["timeout", "fail"], "fail"],
  [[], "unsupported"],
])("the opinions %j make %s", (verdicts, expected) => {
  expect(combine(verdicts.map((verdict) => ({ name: "icarus", verdict }))).verdict).toBe(expected);
});
