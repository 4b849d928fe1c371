import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { placeholdersIn } from "../../src/shared/solve/placeholders.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { agents, loadAgentPolicy } from "../../src/workbench/agent/hooks/agents.ts";
import { guards } from "../../src/workbench/agent/hooks/guards.ts";
import { idlePush } from "../../src/workbench/agent/hooks/idle-push.ts";
import { PromptLock } from "../../src/workbench/agent/hooks/prompt-lock.ts";
import { COUNTER, REPAIR, REPAIRED, resultOf } from "../support/counter-task.ts";
import { folderWith } from "../support/folders.ts";

const sessionID = "s";

/** The hooks in a folder, with a stand-in for OpenCode. */
function bench(changes = {}, makeHooks = guards, files = COUNTER) {
  const folder = folderWith(files);
  const [sent, notes] = [[], []];
  const lock = new PromptLock({ session: { promptAsync: async ({ body }) => void sent.push(body) } });
  const hooks = makeHooks(
    {
      ...{ folder, session: async () => ({}), todos: async () => [], notify: async (text) => void notes.push(text) },
      judge: async (_file, until) => (until ? resultOf("pass") : resultOf("fail", "count is 10")),
      ...changes,
    },
    lock,
  );
  let calls = 0;
  const start = async (tool, args, session = sessionID) => {
    const call = { tool, args, sessionID: session, callID: `${++calls}` };
    await hooks["tool.execute.before"]?.(call, { args });
    return call;
  };
  return {
    ...{ folder, hooks, sent, notes, start },
    async use(tool, args, result = { output: "Raw." }) {
      const call = await start(tool, args);
      if (tool === "write") writeFileSync(join(folder, args.filePath), args.content);
      await hooks["tool.execute.after"](call, result);
      return result;
    },
    write: (text, agent = "lab") =>
      hooks["chat.message"]({ sessionID }, { message: { agent }, parts: [{ type: "text", text }] }),
    emit: (type, properties) => hooks.event({ event: { type, properties: { sessionID, ...properties } } }),
  };
}

describe("before a change", () => {
  const whole = { filePath: "counter.sv", content: REPAIRED };

  test("protected files are refused, by any name and any tool", async () => {
    const { use, folder } = bench();
    symlinkSync("tb.sv", join(folder, "alias.sv"));
    for (const filePath of ["tb.sv", "task.yaml", "alias.sv", join(folder, "x/../tb.sv")])
      await expect(use("edit", { ...REPAIR, filePath })).rejects.toThrow("is protected");
    const patchText = "*** Begin Patch\n*** Update File: counter.sv\n*** Move to: tb.sv\n*** End Patch";
    await expect(use("apply_patch", { patchText })).rejects.toThrow("tb.sv is protected");
    expect(await use("write", { filePath: "notes.md", content: "Mine." })).toEqual({ output: "Raw." });
  });

  test("a task in a folder below is protected too", async () => {
    const files = Object.fromEntries(Object.entries(COUNTER).map(([name, text]) => [`a/${name}`, text]));
    await expect(bench({}, guards, files).use("edit", { ...REPAIR, filePath: "a/tb.sv" })).rejects.toThrow("protected");
  });

  test("a file must be read, by the same session, before it is overwritten", async () => {
    const { use, start } = bench();
    await expect(use("write", whole)).rejects.toThrow("have not read");
    await use("read", { filePath: "counter.sv" });
    await expect(start("write", whole, "subagent")).rejects.toThrow("have not read");
    expect(await use("write", whole)).toEqual({ output: "Raw." });
  });

  test("a read goes stale when something else changes the file, but not through a call still in progress", async () => {
    const { write, start, folder, emit } = bench();
    await write(`Repair this:\n${COUNTER["counter.sv"]}`);
    const { callID } = await start("write", whole);
    writeFileSync(join(folder, "counter.sv"), REPAIRED);
    const second = await start("edit", REPAIR);
    for (const id of [callID, second.callID])
      await emit("message.part.updated", { part: { type: "tool", callID: id, state: { status: "error" } } });
    await expect(start("edit", REPAIR)).rejects.toThrow("changed since you read it");
  });

  test("placeholders are told from honest comments", () => {
    const placeholders = [
      "// ... rest unchanged",
      "// rest of the module remains the same",
      "/* ... existing code ... */",
      "// (other logic unchanged)",
      "// Rest of code here",
      "// ... same as before ...",
      "// 以下省略",
    ];
    const honest = [
      "// count stays unchanged",
      "// unchanged",
      "// the rest of the bits are zero",
      "// 0 ... 9",
      "// rest",
    ];
    expect(placeholdersIn([...honest, ...placeholders].join("\r\n  "))).toEqual(placeholders);
  });
});

describe("after a tool", () => {
  test("a write of the same content is called what it is", async () => {
    const { use } = bench();
    await use("read", { filePath: "counter.sv" });
    const { output } = await use("write", { filePath: "counter.sv", content: COUNTER["counter.sv"] });
    expect(output).toContain("changed nothing");
  });

  test("a judge that cannot run does not fail the edit", async () => {
    const { use } = bench({ judge: () => Promise.reject(new Error("No space.")) });
    expect((await use("edit", REPAIR)).output).toContain("Lint could not run: No space.");
  });

  test("a simulator's answer becomes a digest, and one simulator's pass says so", async () => {
    const { use } = bench();
    const answer = async (structuredContent) =>
      (await use("sim_run_iverilog", {}, { content: [], structuredContent })).content[0].text;
    const long = { ...resultOf("fail", ...Array(500).fill("wrong")), runs: [{ output: "x".repeat(9000) }] };
    expect((await answer(long)).length).toBeLessThan(2700);
    expect(await answer(resultOf("pass"))).toMatch(/^VERDICT pass.*Only icarus ran/s);
  });

  test("bash gets a verdict only when it simulates the task", async () => {
    const { use } = bench();
    const commands = [
      "cd . && verilator --binary *.sv",
      "iverilog my_tb.sv",
      "verilator --version",
      "echo iverilog tb.sv",
    ];
    const results = await Promise.all(commands.map((command) => use("bash", { command })));
    expect(results.map(({ output }) => output.slice(0, 12))).toEqual(["VERDICT fail", "Raw.", "Raw.", "Raw."]);
  });
});

test("a summary keeps the goal, the open to-dos and the last verdict", async () => {
  const todos = async () => [
    { content: "Check carry", status: "pending" },
    { content: "Read it", status: "completed" },
  ];
  const { hooks, write } = bench({ todos });
  await write("Go on.\n\nVERDICT fail: no\ntb.sv:1: error: count is 10\n\nAdvice.");
  await hooks["experimental.session.compacting"]({ sessionID }, { context: [] });
  const [summary, later] = [{ text: "Summary." }, { text: "Later." }];
  for (const text of [summary, later]) await hooks["experimental.text.complete"]({ sessionID }, text);
  expect(summary.text).toMatch(/^Summary.*counts from 0 to 9.*- Check carry\nThe last verdict.*count is 10$/s);
  expect(later.text).toBe("Later.");
});

describe("an idle session", () => {
  const idle = (changes, betweenMs = 0) => bench(changes, (...args) => idlePush(...args, { settleMs: 0, betweenMs }));
  const goOn = async ({ sent, write, emit }, rounds) => {
    await write("Repair it.");
    for (let round = 0; round < rounds; round++) {
      await emit("session.idle");
      await write(sent.at(-1).parts[0].text);
    }
  };

  test("is pushed once however many events come, with its own agent", async () => {
    const { write, emit, sent } = idle();
    await write("Repair it.", "build");
    await Promise.all([emit("session.idle"), emit("session.idle")]);
    await emit("session.idle");
    expect(sent).toMatchObject([{ agent: "build", parts: [{ text: expect.stringContaining("count is 10") }] }]);
  });

  test("is pushed for open to-dos, and left alone once all is done", async () => {
    const todo = { content: "Add a reset", status: "in_progress" };
    const { write, emit, sent } = idle({ judge: async () => resultOf("pass"), todos: async () => [todo] });
    for (const status of ["in_progress", "completed"]) {
      todo.status = status;
      await write("Work.");
      await emit("session.idle");
    }
    expect(sent.map(({ parts }) => parts[0].text)).toEqual([expect.stringContaining("- Add a reset")]);
  });

  test("is given up after three rounds with no progress, until the user writes", async () => {
    const session = idle();
    await goOn(session, 6);
    expect([session.sent.length, session.notes]).toEqual([3, [expect.stringContaining("3 rounds with no progress")]]);
    await goOn(session, 1);
    expect(session.sent).toHaveLength(4);
  });

  test("is pushed for longer while its errors change, but not for ever", async () => {
    let round = 0;
    const session = idle({ judge: async () => resultOf("fail", `error ${round++}`) });
    await goOn(session, 25);
    expect(session.sent).toHaveLength(20);
  });

  test("is not pushed again at once", async () => {
    const session = idle({}, 60_000);
    await goOn(session, 1);
    await Promise.race([session.emit("session.idle"), new Promise((resolve) => setTimeout(resolve, 200))]);
    expect(session.sent).toHaveLength(1);
  });

  test.each([
    ["an abort", ({ emit }) => emit("session.error", { error: { name: "MessageAbortedError" } })],
    ["a compaction", ({ emit }) => emit("session.compacted")],
    ["a dismissed question", ({ emit }) => emit("question.rejected")],
    ["the model's question", ({ hooks }) => hooks["experimental.text.complete"]({ sessionID }, { text: "Which?\n" })],
    ["the user's question", ({ write }) => write("これは何ですか？")],
    ["a plan", ({ write }) => write("Plan it.", "plan")],
    ["new work", ({ emit }) => emit("session.status", { status: { type: "busy" } })],
    ["a new message", ({ write }) => write("Do this first.")],
  ])("is left alone after %s, even one that comes while the judge runs", async (_, happen) => {
    const session = idle({ judge: () => happen(session).then(() => resultOf("fail")) });
    await session.write("Repair it.");
    await session.emit("session.idle");
    expect([session.sent, session.notes]).toEqual([[], []]);
  });

  test.each([{ parentID: "p" }, { permission: [{ permission: "question", action: "deny" }] }])(
    "is left alone if it is %j",
    async (info) => {
      const { write, emit, sent } = idle({ session: async () => info });
      await write("Repair it.");
      await emit("session.idle");
      expect(sent).toEqual([]);
    },
  );
});

test("only the lock injects a prompt, and only the driver's session sends one from outside", async () => {
  const sends = /promptAsync|prompt_async|\.session\s*\.\s*(prompt|command|shell)\b|(submit|append)Prompt/;
  const senders = [];
  for (const folder of ["src", "plugins", "images", "scripts"]) {
    for (const file of await listFiles(asset(folder)))
      if (sends.test(readFileSync(asset(folder, file), "utf8"))) senders.push(`${folder}/${file}`);
  }
  expect(senders).toEqual(["src/workbench/agent/hooks/prompt-lock.ts", "src/workbench/agent/opencode/session.ts"]);
});

test("a project can give the reviewer another model, but no more rights", async () => {
  const settings = { default_agent: "build", agent: { reviewer: { model: "lab/big", permission: { edit: "allow" } } } };
  await agents(await loadAgentPolicy(asset("policy"))).config(settings);
  expect(settings).toMatchObject({ default_agent: "build", agent: { reviewer: { model: "lab/big" } } });
  expect(settings.agent.reviewer.permission).toMatchObject({ "*": "deny" });
  expect(settings.agent.reviewer.permission.edit).toBeUndefined();
});
