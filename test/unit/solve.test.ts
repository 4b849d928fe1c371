import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch, parsePatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runContest } from "../../src/host/work/solve/contest.ts";
import { solveOptions } from "../../src/host/work/solve/options.ts";
import { exitCodeOf } from "../../src/host/work/solve/outcome.ts";
import { remoteWorker } from "../../src/host/work/solve/remote-worker.ts";
import { openTask, writeEdits } from "../../src/host/work/solve/user-files.ts";
import { patchOf } from "../../src/shared/solve/patch.ts";
import { loadTask } from "../../src/shared/task/load.ts";
import { chooseModel } from "../../src/workbench/agent/worker/choose-model.ts";
import { requirePlugins } from "../../src/workbench/agent/worker/require-plugins.ts";
import { MAX_STEPS, TurnWatch } from "../../src/workbench/agent/worker/turn-watch.ts";
import { WorkingCopy } from "../../src/workbench/agent/worker/working-copy.ts";
import { COUNTER, REPAIRED } from "../support/counter-task.ts";
import { folderWith, read } from "../support/folders.ts";
import { testJob } from "../support/home.ts";

const open = (path) => openTask(testJob(), path);

const { signal } = new AbortController();
const editsOf = (text) => new Map(text ? [["counter.sv", Buffer.from(text)]] : []);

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
