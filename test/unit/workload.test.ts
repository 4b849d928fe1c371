import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { chooseSteps, runWorkload } from "../../src/host/audit/full-workload.ts";
import { measureContext } from "../../src/shared/model/context-probe.ts";
import { STEPS } from "../../src/shared/workload/catalogue.ts";
import { startChild } from "../../src/workbench/agent/opencode/child.ts";
import { outputsOf } from "../../src/workbench/workload/expect.ts";
import { STEP_CODE } from "../../src/workbench/workload/steps/index.ts";
import { openAsks } from "../../src/workbench/workload/steps/policy.ts";

const facts = { contextTokens: 4096, versions: { ollama: "1" } };
const line = (id, ok = true) => `${JSON.stringify({ id, ok, detail: "設計", started: 1, ended: 2, facts })}\n`;

function runWith(output, result = {}) {
  const run = async (_command, { onOutput }) => {
    for (const byte of Buffer.from(output)) onOutput(Buffer.of(byte), "stdout");
    if (result instanceof Error) throw result;
    return { exitCode: 0, stdout: "", stderr: "", timedOut: false, ...result };
  };
  return runWorkload({ workbench: { run } }, { context: 4096, soakMs: 0, only: ["edit", "context"], onStep() {} });
}

describe("the host's side", () => {
  test("collects steps and facts from output cut anywhere", async () => {
    const result = await runWith(`noise\n${line("context")}${line("edit")}`);
    expect(result).toMatchObject({
      ...facts,
      steps: [
        { ok: true, detail: "設計" },
        { ok: true, title: STEPS.edit },
      ],
    });
    expect(result.notExercised.join()).toContain(STEPS.verilator);
  });

  test("lists steps in their own order, whichever ends first", async () => {
    const { steps } = await runWith(line("edit") + line("context") + line("mcp"));
    expect(steps.map(({ id, ok }) => [id, ok])).toEqual([
      ["context", true],
      ["edit", true],
    ]);
  });

  test.each([
    ["is silent", line("context"), {}, "did not report"],
    ["repeats a step", line("context") + line("context"), {}, "did not report"],
    ["takes a failure back", line("context") + line("edit", false) + line("edit"), {}, "設計"],
    ["crashes", line("context"), { exitCode: 137, stderr: "killed" }, "137. killed"],
    ["crashes at the end", line("context") + line("edit"), { exitCode: 1 }, "ended with 1"],
    ["hangs", "", { timedOut: true }, "out of time"],
    ["loses its container", "", new Error("no such container"), "no such container"],
  ])("fails a step when the workload %s", async (_, output, result, detail) => {
    const { steps } = await runWith(output, result);
    expect(steps.at(-1)).toMatchObject({ ok: false, detail: expect.stringContaining(detail) });
  });

  test("soaks only when asked, and refuses an unknown step", () => {
    expect(chooseSteps(0)).toEqual(Object.keys(STEPS).filter((id) => id !== "soak"));
    expect(chooseSteps(1, ["edit"])).toEqual(["edit", "soak"]);
    expect(() => chooseSteps(0, ["eddit"])).toThrow('no step "eddit"');
  });
});

describe("the steps' checks", () => {
  const done = (output) => ({ tool: "bash", state: { status: "completed", output } });

  test.each([
    ["edit", 3, "lacks"],
    ["search", 2, "lacks"],
    ["plugin", 1, "lacks"],
    ["icarus", 1, "lacks"],
    ["verilator", 1, "lacks"],
    ["subagent", 1, "lacks"],
    ["mcp", 1, "lacks"],
    ["project", 2, "lacks"],
    ["languages", 7, "ENOENT"],
    ["compaction", 1, "no summary"],
    ["web-tools", 1, "usual tools"],
  ])("%s fails when the tools only claim success", async (id, calls, why) => {
    const bench = {
      plan: { context: 4096 },
      model: { requests: [] },
      folder: async () => "/no/such/folder",
      script: () => "",
      play: async () => ({ messages: [], tools: Array(calls).fill(done("Success")) }),
    };
    await expect(STEP_CODE[id](bench)).rejects.toThrow(why);
  });

  test("a missing or failed call is no output", () => {
    expect(() => outputsOf({ tools: [done("x")] }, 2)).toThrow("1 tool calls, not 2");
    expect(() => outputsOf({ tools: [{ tool: "grep", state: { status: "error", error: "no rg" } }] }, 1)).toThrow(
      "no rg",
    );
  });

  test("an ask is open until a later rule covers all of it", () => {
    const ask = { permission: "read", pattern: "*.env", action: "ask" };
    const allow = (pattern) => ({ permission: "read", pattern, action: "allow" });
    expect(openAsks({ name: "a", permission: [allow("*"), ask, allow("a.env")] })).toEqual(["a: read *.env"]);
    expect(openAsks({ name: "a", permission: [ask, allow("*")] })).toEqual([]);
  });
});

describe("the context probe", () => {
  async function measure(status, body) {
    const server = createServer((request, response) =>
      request.resume().on("end", () => response.writeHead(status, { connection: "close" }).end(JSON.stringify(body))),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return measureContext(`http://127.0.0.1:${server.address().port}/v1`, "m", 32768);
  }

  test("gives the server's count, not the one hoped for", async () => {
    expect(await measure(200, { usage: { prompt_tokens: 4096 } })).toBe(4096);
  });

  test("fails without a count", async () => {
    await expect(measure(404, { error: "model not found" })).rejects.toThrow("model not found");
    await expect(measure(200, {})).rejects.toThrow("no token count");
  });
});

test("a program that cannot start ends, and says why", async () => {
  const child = startChild("no-such-program", [], { cwd: "." });
  expect(await child.exited).toBeNull();
  expect(child.output()).toContain("ENOENT");
});
