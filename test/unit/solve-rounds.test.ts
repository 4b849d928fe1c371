import { describe, expect, test } from "vitest";
import { modeFor } from "../../src/host/work/solve/choose-mode.ts";
import { bestRound } from "../../src/host/work/solve/outcome.ts";
import { openTask } from "../../src/host/work/solve/user-files.ts";
import { objectionIn } from "../../src/shared/solve/prompts.ts";
import { isPass, runRounds } from "../../src/shared/solve/rounds.ts";
import { hasStalled } from "../../src/shared/solve/standing.ts";
import { blankTurn } from "../../src/shared/solve/worker.ts";
import { COUNTER, resultOf } from "../support/counter-task.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";

const moduleWith = (verdict) => `module counter; // ${verdict}\nendmodule\n`;
const inWords = (verdict) => ({ said: `Here it is:\n\`\`\`verilog\n${moduleWith(verdict)}\`\`\`` });

/**
 * Each of `script` is a round: what the agent's tools leave in the file, or the parts of a turn. The file names its own
 * verdict: "fail a, b" has two errors.
 */
async function play(script, { reviews = [], confirm, files = COUNTER, ...settings } = {}) {
  const judge = async (edits) => {
    const [verdict, errors] = /counter; \/\/ (.*)/.exec(edits.get("counter.sv"))[1].split(/ (.*)/);
    return resultOf(verdict, ...(verdict === "pass" ? [] : (errors?.split(", ") ?? [])));
  };
  const [rounds, asked, edits] = [[], [], new Map()];
  async function turn(role, question) {
    asked.push([role, question]);
    const step = role === "reviewer" ? { said: reviews.shift() } : (script[rounds.length] ?? {});
    if (typeof step === "string") edits.set("counter.sv", Buffer.from(moduleWith(step)));
    return { ...blankTurn(), steps: 1, said: "All tests pass.", ...(typeof step === "object" && step) };
  }
  const worker = {
    ask: turn,
    tell: (question) => turn("text", question),
    write: async (files) => files.forEach((text, path) => void edits.set(path, Buffer.from(text))),
    reset: async () => edits.clear(),
    collect: async () => ({ edits: new Map(edits), restored: [] }),
  };
  const { snapshot } = await openTask(testJob(), folderWith(files));
  const stopped = await runRounds({
    ...{ snapshot, hidden: [], baseline: resultOf("fail", "first"), maxRounds: 8, mode: "tools", context: 8192 },
    ...{ worker, judge, confirm: confirm ?? judge, rounds, signal: new AbortController().signal },
    ...{ review: reviews.length > 0, say() {}, save() {}, ...settings },
  });
  const course = rounds.map(({ mode, sample }) => `${mode} ${sample}`);
  return { stopped, rounds, asked, course, verdicts: rounds.map(({ result }) => result.verdict) };
}

describe("with tools", () => {
  test("a claim with no change is sent back, and the work starts afresh until that changes nothing", async () => {
    const { stopped, course, asked } = await play([], { maxRounds: 20 });
    expect([stopped, course]).toEqual(["stall", [1, 2, 3, 4].flatMap((sample) => Array(3).fill(`tools ${sample}`))]);
    expect(asked[3]).toEqual(asked[0]);
    expect(asked[1][1]).toMatch(/You did not change counter.sv.*VERDICT fail/s);
  });

  test("new errors are progress, up to the limit", async () => {
    const { stopped, rounds } = await play(["fail a", "fail b", "fail c", "fail d"], { maxRounds: 4 });
    expect([stopped, rounds.length]).toEqual(["rounds", 4]);
  });

  test("going back and forth is a stall", () => {
    expect(["abab", "ababa", "aaa", "aaaa", "aaab"].map((states) => hasStalled([...states]))).toEqual([
      false,
      true,
      false,
      true,
      false,
    ]);
  });

  test("a pass in the agent's lab counts for nothing if the fresh one fails", async () => {
    const { stopped, rounds } = await play(["pass", "pass"], { maxRounds: 2, confirm: () => resultOf("fail", "real") });
    expect([stopped, rounds.some(isPass)]).toEqual(["rounds", false]);
    expect(rounds[1].prompt).toContain("real");
  });

  test("the reviewer picks among errors and weighs a disagreement, and its praise grants nothing", async () => {
    const reviews = ["Fix b first.", "OK. It passes."];
    const { stopped, asked } = await play(["fail a, b", "disagree x", "fail c"], { reviews, maxRounds: 3 });
    expect(stopped).toBe("rounds");
    expect(asked.map(([role]) => role)).toEqual(["lab", "reviewer", "lab", "reviewer", "lab"]);
    expect(asked[2][1]).toContain("A reviewer advises: Fix b first.");
    expect(asked[3][1]).toContain("The simulators disagree");
  });

  test.each([
    ["a better fix wins", "pass better", 2, undefined],
    ["a broken one leaves the first", "fail worse", 1, "It suits the testbench."],
    ["no change keeps the objection", "pass", 2, "It suits the testbench."],
  ])("an objection earns one more round: %s", async (_, second, number, objection) => {
    const { stopped, rounds } = await play(["pass", second], { reviews: ["OBJECT: It suits the testbench.", "OK"] });
    const best = bestRound({ attempts: [], winner: { rounds } });
    expect([stopped, rounds.length, best.number, best.objection]).toEqual(["pass", 2, number, objection]);
  });

  test("only a line that starts with OBJECT objects", () => {
    const reviews = ["**Objection:** no reset", "OK. I do not object.", "Objects are fine.", "OBJECT"];
    expect(reviews.map(objectionIn)).toEqual(["no reset", undefined, undefined, "No reason given."]);
  });

  test("the best round is the nearest to a pass, not the last", async () => {
    const { rounds } = await play(["fail a, b", "fail c", "compile-error d"], { maxRounds: 3 });
    expect(bestRound({ attempts: [{ rounds }] }).number).toBe(2);
  });

  test("a file in the reply counts, is recorded as a repair, and is judged like any other", async () => {
    const { stopped, rounds } = await play([inWords("fail a"), inWords("pass")]);
    expect([stopped, rounds.length, rounds[1].turn.repairs[0].kind]).toEqual(["pass", 2, "code-in-reply"]);
  });

  test.each([
    ["changes nothing twice", [{}, {}]],
    ["answers in words", [inWords("fail a")]],
    ["breaks its replies", [{ error: { message: "The model's reply was broken 3 times", remedy: "", exitCode: 3 } }]],
  ])("a model that %s goes on without them", async (_, script) => {
    const { stopped, course } = await play([...script, inWords("pass")], { mayFallBack: true });
    expect([stopped, course]).toEqual(["pass", [...script.map(() => "tools 1"), "text 2"]]);
  });

  test("a server that is down ends the work", async () => {
    const error = { message: "Connection refused", remedy: "Start it.", exitCode: 3 };
    await expect(play([{ error }], { mayFallBack: true })).rejects.toThrow("Connection refused");
  });
});

describe("with no tools", () => {
  const text = { mode: "text" };

  test("the model gets the goal, the files as they stand, and the verdict", async () => {
    const { stopped, asked } = await play([inWords("fail too late"), inWords("pass")], text);
    expect([stopped, asked.map(([role]) => role)]).toEqual(["pass", ["text", "text"]]);
    expect(asked[0][1].text).toContain(COUNTER["counter.sv"].trim());
    expect(asked[1][1].text).toMatch(/module tb.*module counter; \/\/ fail too late.*VERDICT fail.*too late/s);
  });

  test.each([
    ["text", "", [2, 2]],
    ["text", COUNTER["counter.sv"], [1, 1]],
    ["text", "module counter (input clk); // assign it here\nendmodule", [2, 2]],
    ["plain", "", [0]],
  ])("examples of new code or of a repair come first, but not in a plain request: %#", async (mode, code, counts) => {
    const { asked } = await play([inWords("fail a"), inWords("pass")], {
      mode,
      files: { ...COUNTER, "counter.sv": code },
    });
    expect(asked.map(([, { examples = [] }]) => examples.length)).toEqual(counts);
  });

  test("a hidden file is in no prompt", async () => {
    const { asked } = await play([inWords("fail a"), inWords("pass")], { ...text, hidden: ["tb.sv"] });
    expect(JSON.stringify(asked)).not.toContain("module tb");
  });

  test("a stall starts afresh, from the user's files, with another seed", async () => {
    const script = [inWords("fail a"), inWords("fail a"), inWords("pass")];
    const { course, asked } = await play(script, { ...text, seed: 5, temperature: 0.2 });
    expect(course).toEqual(["text 1", "text 1", "text 2"]);
    expect(asked.map(([, { seed }]) => seed)).toEqual([5, 6, 7]);
    expect(asked.map(([, { temperature }]) => temperature)).toEqual([0.2, 0.2, 0.6]);
    expect(asked[2][1].text).toBe(asked[0][1].text);
  });

  test.each([
    ["never", ["fail a", "fail a", "fail b", "fail c"], [1, 1, 2, 3]],
    ["once", ["fail a", "fail b", "fail b", "fail c", "fail d"], [1, 1, 1, 2, 2]],
  ])("only a model that acts on a verdict is sent more of them: %s", async (_, script, samples) => {
    const { rounds } = await play(script.map(inWords), { ...text, maxRounds: script.length });
    expect(rounds.map(({ sample }) => sample)).toEqual(samples);
  });

  test("a pass must be confirmed here too", async () => {
    const { stopped } = await play([inWords("pass")], {
      ...text,
      maxRounds: 2,
      confirm: () => resultOf("fail", "real"),
    });
    expect(stopped).toBe("rounds");
  });

  test("a plain request has one round, and no verdict", async () => {
    const { stopped, asked } = await play([inWords("fail a"), inWords("pass")], { mode: "plain" });
    expect([stopped, asked.length]).toEqual(["rounds", 1]);
    expect(asked[0][1].text).not.toMatch(/VERDICT|module tb/);
  });
});

test.each([
  ["auto", {}, "tools"],
  ["auto", { callsTools: true }, "tools"],
  ["auto", { callsTools: false }, "text"],
  ["auto", { callsTools: true, trainedContext: 8192 }, "text"],
  ["tools", { callsTools: false }, "tools"],
])("--mode %s, with the findings %j, starts with %s", (asked, findings, mode) => {
  expect(modeFor(asked, 32768, findings).mode).toBe(mode);
});
