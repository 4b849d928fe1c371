import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { remoteWorker } from "../../src/host/work/solve/remote-worker.ts";
import { openTask } from "../../src/host/work/solve/user-files.ts";
import { agentModel } from "../support/agent-model.ts";
import { COUNTER } from "../support/counter-task.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { inLab } from "../support/site.ts";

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
    const worker = await remoteWorker(
      box,
      (await openTask(testJob(), folderWith(COUNTER))).snapshot,
      opening,
      () => {},
    );
    await expect(worker.startAgent()).rejects.toThrow("did not load the lab's plugin");
  });
  expect(model.requests).toEqual([]);
});
