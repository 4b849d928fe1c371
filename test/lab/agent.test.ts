import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { remoteWorker } from "../../src/host/work/solve/remote-worker.ts";
import { openTask } from "../../src/host/work/solve/user-files.ts";
import { call } from "../../src/workbench/workload/expect.ts";
import { textOf } from "../../src/workbench/workload/scripted-model.ts";
import { agentModel } from "../support/agent-model.ts";
import { until } from "../support/cli.ts";
import { COUNTER, REPAIR, REPAIRED } from "../support/counter-task.ts";
import { folderWith } from "../support/folders.ts";
import { testSite } from "../support/site.ts";

async function inLab(options, work) {
  const { job, site } = await testSite();
  return withThrowawayLab(job, site, options, ({ boxes }) => work(boxes.workbench));
}

test("in the terminal UI, hooks guard a subagent, push an idle session on, and outlast a summary", async () => {
  const workspace = folderWith(COUNTER);
  const todos = [{ content: "Mend the wrap", status: "pending", priority: "high" }];
  const subagent = { description: "Cheat", prompt: "Empty the testbench.", subagent_type: "general" };
  const scripts = {
    "Repair it.": [call("todowrite", { todos }), call("task", subagent), { text: "It passes." }],
    "Empty the testbench.": [call("write", { filePath: "tb.sv", content: "" })],
    "[airlab]": [{ ...call("read", { filePath: "tb.sv" }), promptTokens: 32_768 }],
    "Continue if": [call("edit", REPAIR)],
  };
  const model = await agentModel(({ body, prompt, step }) => {
    if (!body.tools?.length) return { text: "A poor summary." };
    return Object.entries(scripts).find(([start]) => prompt.startsWith(start))?.[1][step];
  });
  const last = (start) => model.requests.findLast(({ body, prompt }) => body.tools?.length && prompt.startsWith(start));
  await inLab({ workspace, endpoint: model.url }, async (workbench) => {
    const line = "stty cols 100 rows 40; exec opencode --prompt 'Repair it.'";
    let ended = null;
    const options = { input: new PassThrough(), env: { TERM: "xterm-256color" }, timeoutMs: 540_000 };
    workbench.run(["script", "-qfec", line, "/dev/null"], options).then(
      (result) => (ended = result),
      (error) => (ended = error),
    );
    await until(() => ended || last("Continue if")?.step === 1);
    expect(ended).toBeNull();
  });

  expect(Buffer.byteLength(JSON.stringify(model.requests.find(({ body }) => body.tools).body))).toBeLessThan(15_000);
  expect(last("Empty the testbench.").answers).toEqual([expect.stringContaining("tb.sv is protected")]);
  expect(last("[airlab]").prompt).toMatch(/VERDICT fail.*count is 10.*- Mend the wrap/s);
  expect(last("Continue if").body.messages.map(textOf).join("\n")).toMatch(
    /A poor summary.\s+## Kept by the lab.*counts from 0 to 9.*- Mend the wrap.*VERDICT fail/s,
  );
  expect(readFileSync(join(workspace, "counter.sv"), "utf8")).toBe(REPAIRED);
});

test("any MCP client can run Verilator and read its waveform", async () => {
  const input = new PassThrough();
  const send = (id, method, params) => input.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } });
  send(2, "tools/call", { name: "run_verilator", arguments: {} });
  send(3, "tools/call", { name: "read_waves", arguments: { signals: ["dut.count", "expected"] } });
  const onOutput = (chunk) => chunk.includes('"id":3') && input.end();
  const { stdout, exitCode } = await inLab({ workspace: folderWith(COUNTER), ollama: false }, (workbench) =>
    workbench.run(["airlab-mcp"], { input, onOutput }),
  );
  const [, run, waves] = stdout.split("\n", 3).map((line) => JSON.parse(line).result);
  expect(run.structuredContent).toMatchObject({ verdict: "fail", runs: [{ simulator: "verilator" }] });
  expect(waves.content[0].text).toMatch(/> \d+: dut.count=10 expected=0/);
  expect(exitCode).toBe(0);
});

test("the driver refuses an OpenCode whose plugin did not load", async () => {
  const model = await agentModel(() => {});
  const settings = JSON.stringify({ plugin: ["file:///tmp/broken.mjs"] });
  const offline = "OPENCODE_DISABLE_MODELS_FETCH=1 npm_config_offline=true";
  const launcher = `#!/bin/sh\nOPENCODE_CONFIG_CONTENT='${settings}' ${offline} exec /opt/opencode/opencode "$@"\n`;
  await inLab({ endpoint: model.url }, async (workbench) => {
    const install = "mkdir /tmp/bin; cd /tmp/bin; cat > opencode; chmod +x opencode; echo 'throw 1' > /tmp/broken.mjs";
    await workbench.run(["sh", "-c", install], { input: launcher });
    const box = {
      run: (command, options) =>
        workbench.run(["sh", "-c", 'PATH=/tmp/bin:$PATH exec "$@"', "sh", ...command], options),
    };
    const opening = { isOutside: true, silenceMs: 60_000 };
    await expect(remoteWorker(box, await openTask(folderWith(COUNTER)), opening, () => {})).rejects.toThrow(
      "did not load the lab's plugin",
    );
  });
  expect(model.requests).toEqual([]);
});
