import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch, parsePatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runContest } from "../../src/host/work/solve/contest.ts";
import { solveOptions } from "../../src/host/work/solve/options.ts";
import { bestRound, exitCodeOf } from "../../src/host/work/solve/outcome.ts";
import { remoteWorker } from "../../src/host/work/solve/remote-worker.ts";
import { openTask, writeEdits } from "../../src/host/work/solve/user-files.ts";
import { patchOf } from "../../src/shared/solve/patch.ts";
import { objectionIn } from "../../src/shared/solve/prompts.ts";
import { isPass, runRounds } from "../../src/shared/solve/rounds.ts";
import { hasStalled } from "../../src/shared/solve/standing.ts";
import { loadTask } from "../../src/shared/task/load.ts";
import { chooseModel } from "../../src/workbench/agent/worker/choose-model.ts";
import { requirePlugins } from "../../src/workbench/agent/worker/require-plugins.ts";
import { MAX_STEPS, TurnWatch } from "../../src/workbench/agent/worker/turn-watch.ts";
import { WorkingCopy } from "../../src/workbench/agent/worker/working-copy.ts";
import { COUNTER, REPAIRED, resultOf } from "../support/counter-task.ts";
import { folderWith, read } from "../support/folders.ts";
import { testJob } from "../support/home.ts";

const open = (path) => openTask(testJob(), path);

const { signal } = new AbortController();
const editsOf = (text) => new Map(text ? [["counter.sv", Buffer.from(text)]] : []);

describe("the rounds", () => {
  /** Each of `files` is what the agent leaves in a round, and names its own verdict: "fail a, b" has two errors. */
  async function play(files, { reviews = [], confirm, ...settings } = {}) {
    const judge = async (edits) => {
      const [verdict, errors] = edits.get("counter.sv").toString().split(/ (.*)/);
      return resultOf(verdict, ...(verdict === "pass" ? [] : (errors?.split(", ") ?? [])));
    };
    const rounds = [];
    const asked = [];
    const worker = {
      async ask(role, text) {
        asked.push([role, text]);
        const said = role === "lab" ? "All tests pass." : reviews.shift();
        return { said, tools: [], steps: 1, tokens: { input: 1, output: 1 } };
      },
      collect: async () => ({ edits: editsOf(files[rounds.length]), restored: [] }),
    };
    const stopped = await runRounds({
      ...{ snapshot: (await open(folderWith(COUNTER))).snapshot, baseline: resultOf("fail", "first"), maxRounds: 8 },
      ...{ worker, judge, confirm: confirm ?? judge, rounds, signal, review: reviews.length > 0, say() {}, save() {} },
      ...settings,
    });
    return { stopped, rounds, asked, verdicts: rounds.map(({ result }) => result.verdict) };
  }

  test("a claim with no change is sent back, until the work has stalled", async () => {
    const { stopped, verdicts, asked } = await play([]);
    expect([stopped, verdicts]).toEqual(["stall", ["fail", "fail", "fail"]]);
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
});

test("attempts wait their turn, share one baseline, and none starts after a pass", async () => {
  const field = { attempts: [] };
  let baselines = 0;
  await runContest(field, { bestOf: 5, parallel: 1, signal }, async (attempt, { baseline, ended }) => {
    await baseline(async () => ++baselines);
    ended(Object.assign(attempt, { stopped: attempt.number === 2 ? "pass" : "stall" }));
  });
  expect([field.attempts.length, field.winner.number, baselines]).toEqual([2, 2, 1]);
});

describe("a turn is cut", () => {
  const cutBy = (parts) => {
    const watch = new TurnWatch(() => {});
    for (const [id, part] of parts.entries())
      watch.see({ type: "message.part.updated", properties: { part: { id, ...part } } });
    return watch.turn.cut;
  };
  const calls = (names) =>
    [...names].map((name) => ({ type: "tool", tool: name, state: { status: "completed", input: {}, output: "" } }));

  test("on a cycle of calls, but not on the same check after each new edit", () => {
    expect(["aaaaa", "ababab", "alblcldlel"].map((names) => cutBy(calls(names)))).toEqual(["loop", "loop", undefined]);
  });

  test("after too many steps", () => {
    const step = { type: "step-finish", tokens: { input: 1, output: 1, reasoning: 0, cache: { read: 0, write: 0 } } };
    expect([MAX_STEPS - 1, MAX_STEPS].map((count) => cutBy(Array(count).fill(step)))).toEqual([undefined, "steps"]);
  });
});

describe("the agent's copy", () => {
  async function copyOf(files, at = ".") {
    const { snapshot } = await open(join(folderWith(files), at));
    return { snapshot, copy: new WorkingCopy(folderWith(), snapshot) };
  }

  test("loads as the same task, with files above its folder and no file list", async () => {
    const { snapshot, copy } = await copyOf(
      {
        "rtl/my counter.sv": COUNTER["counter.sv"],
        "sim/課題/tb.sv": COUNTER["tb.sv"],
        "sim/課題/rtl.f": '"../../rtl/my counter.sv"\n',
        "sim/課題/Task.yml":
          '\uFEFFtop: tb\r\ndesign: rtl.f\r\ntestbench: tb.sv\r\nfinish: tb.sv:20\r\npass: "007 "\r\n',
      },
      "sim/課題",
    );
    expect(await loadTask(copy.folder)).toEqual({ ...snapshot.task, folder: copy.folder });
    const patch = patchOf(snapshot, new Map([[snapshot.task.edit[0], Buffer.from(REPAIRED)]]));
    expect(patch).toMatch(/^--- a\/rtl\/my counter.sv\t\n/);
  });

  test("keeps CRLF", async () => {
    const { copy } = await copyOf({ ...COUNTER, "counter.sv": COUNTER["counter.sv"].replaceAll("\n", "\r\n") });
    writeFileSync(join(copy.folder, "counter.sv"), REPAIRED);
    expect(copy.collect().edits).toEqual(editsOf(REPAIRED.replaceAll("\n", "\r\n")));
  });

  test.each([
    ["a link", (file) => symlinkSync("tb.sv", file)],
    ["a folder", (file) => mkdirSync(file)],
    ["nothing", () => {}],
    ["bytes that are not text", (file) => writeFileSync(file, Buffer.from([0xff]))],
    ["a huge file", (file) => writeFileSync(file, "a".repeat(2 ** 21))],
  ])("takes the last usable content in place of %s", async (_, replace) => {
    const { copy } = await copyOf(COUNTER);
    const file = join(copy.folder, "counter.sv");
    writeFileSync(file, REPAIRED);
    copy.collect();
    rmSync(file);
    replace(file);
    expect(copy.collect()).toEqual({ edits: editsOf(REPAIRED), restored: ["counter.sv"] });
    expect([read(file), read(copy.folder, "tb.sv")]).toEqual([REPAIRED, COUNTER["tb.sv"]]);
  });
});

test("the host takes only editable files from the lab, and notices a worker that ends", async () => {
  const edits = ["tb.sv", "../x", "counter.sv"].map((path) => [path, btoa("new")]);
  const box = {
    async run(_command, { onOutput }) {
      const lines = [{ type: "open", model: "m" }, "noise", { type: "collect", edits, restored: [] }];
      for (const line of lines) onOutput(Buffer.from(`${JSON.stringify(line)}\n`), "stdout");
      return { exitCode: 137, stderr: "" };
    },
  };
  const worker = await remoteWorker(box, (await open(folderWith(COUNTER))).snapshot, {}, () => {});
  expect((await worker.collect()).edits).toEqual(editsOf("new"));
  await expect(worker.collect()).rejects.toThrow("ended with 137");
});

describe("the user's files", () => {
  test("get the fix through a link, and keep their mode", async () => {
    const { "counter.sv": design, ...rest } = COUNTER;
    const folder = folderWith({ ...rest, "rtl/real.sv": design });
    symlinkSync("rtl/real.sv", join(folder, "counter.sv"));
    chmodSync(join(folder, "rtl/real.sv"), 0o640);
    await writeEdits(folder, await open(folder), editsOf(REPAIRED));
    expect([read(folder, "rtl/real.sv"), statSync(join(folder, "counter.sv")).mode & 0o777]).toEqual([REPAIRED, 0o640]);
    expect(readdirSync(join(folder, "rtl"))).toEqual(["real.sv"]);
  });

  test.each([
    ["counter.sv", "// mine\n"],
    ["tb.sv", "// mine\n"],
    ["task.yaml", "fail: ERROR\n"],
  ])("are left alone if %s changed meanwhile", async (name, added) => {
    const folder = folderWith(COUNTER);
    const snapshot = await open(folder);
    writeFileSync(join(folder, name), COUNTER[name] + added);
    await expect(writeEdits(folder, snapshot, editsOf(REPAIRED))).rejects.toThrow("changed while the agent worked");
    expect(read(folder, "counter.sv")).toContain("4'd10");
  });

  test("are refused if an edit would do harm, or none is allowed", async () => {
    const shiftJis = folderWith({ ...COUNTER, "counter.sv": Buffer.from([0x2f, 0x2f, 0x8c, 0x85]) });
    await expect(open(shiftJis)).rejects.toThrow("not UTF-8");
    const fixed = folderWith({ ...COUNTER, "task.yaml": `${COUNTER["task.yaml"]}edit: []\n` });
    await expect(open(fixed)).rejects.toThrow("change no file");
    rmSync(join(shiftJis, "counter.sv"));
    symlinkSync("tb.sv", join(shiftJis, "counter.sv"));
    await expect(open(shiftJis)).rejects.toThrow("are one file");
  });
});

test("a patch turns any text into any other", () => {
  const text = fc.array(fc.constantFrom("a", "b", "\n", "\n", "-", "桁")).map((parts) => parts.join(""));
  const long = (mark) => Array.from({ length: 1500 }, (_, at) => mark + at).join("\n");
  const turns = (before, after) => {
    fc.pre(before !== after);
    const snapshot = {
      task: { folder: "/t", include: [], data: [] },
      folders: [],
      files: new Map([["f", Buffer.from(before)]]),
    };
    const [patch] = parsePatch(patchOf(snapshot, new Map([["f", Buffer.from(after)]])));
    expect(applyPatch(before, patch)).toBe(after);
  };
  fc.assert(fc.property(text, text, turns), { seed: 1, examples: [[long("a"), long("b")]] });
});

test.each([
  [{ agent: {} }, "connected", "lab's plugin"],
  [{ permission: { webfetch: "deny" } }, "connected", "policy plugin"],
  [{}, "failed", "MCP server"],
])("the driver refuses to start without a plugin: %j, %s", async (change, status, message) => {
  const permission = { doom_loop: "allow", external_directory: "allow", read: {} };
  const client = {
    config: { get: async () => ({ data: { agent: { lab: {}, reviewer: {} }, permission, ...change } }) },
    mcp: { status: async () => ({ data: { sim: { status } } }) },
  };
  await expect(requirePlugins(client, signal)).rejects.toThrow(message);
});

test("a model is chosen by its name in any case, or because it is the only one", () => {
  expect(chooseModel("Qwen", ["a:1", "qwen:latest"], false)).toBe("qwen:latest");
  expect([chooseModel(undefined, ["a:1"], false), chooseModel("b", ["a"], true)]).toEqual(["a:1", "b"]);
  expect(() => chooseModel(undefined, ["a", "b"], true)).toThrow("There are 2 models");
  expect(() => chooseModel("b", ["a"], false)).toThrow('no model named "b"');
  expect(() => chooseModel(undefined, [], false)).toThrow("has no model");
  expect(() => chooseModel(undefined, [], true)).toThrow("lists no model");
});

test.each([
  { maxRounds: "0" },
  { bestOf: "2.5" },
  { parallel: "99" },
  { timeout: "0" },
  { endpoint: "x" },
  { model: "" },
])("%j is bad input", (flags) => expect(() => solveOptions(flags)).toThrow(expect.objectContaining({ exitCode: 2 })));

test("a pass that could not be applied does not exit 0", () => {
  const passed = { verdict: "pass", stopped: "pass" };
  const others = [passed, { verdict: "fail", stopped: "stall" }, { verdict: "pass", error: { exitCode: 3 } }];
  expect(others.map((other) => exitCodeOf([passed, other]))).toEqual([0, 1, 3]);
});
