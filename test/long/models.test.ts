import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROBE_ANSWER } from "../../src/shared/model/probe-model.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { withModels } from "../support/model-lab.ts";
import { startHub } from "../support/model-servers.ts";
import { safetensorsModel } from "../support/models.ts";

test("safetensors convert to the same model from a folder and from the hub, and it runs", async () => {
  const cwd = labFolder();
  const local = await airlab(
    ["model", "add", folderWith(safetensorsModel(), "設計 dir"), "--name", "converted", "--json"],
    { cwd },
  );
  expect(local.json).toMatchObject({ name: "converted:latest", warnings: [] });
  const env = { HF_ENDPOINT: (await startHub(safetensorsModel())).url };
  const remote = await airlab(["model", "add", "acme/Tiny", "--name", "converted", "--json"], { cwd, env });
  expect(remote.json.manifest).toEqual(local.json.manifest);
  const { json } = await airlab(["model", "check", "converted", "--quick", "--json"], { cwd });
  expect(json.checks[0]).toMatchObject({ id: "runs", ok: true });
  expect(json).toMatchObject({
    sampling: { temperature: 0.6, top_p: 0.95, repeat_penalty: 1.05 },
    context: { tokens: null },
  });
});

test("OpenCode compacts when a prompt does not fit, and stops and says so when that cannot help", async () => {
  await withModels({ tiny: { context: 8192 } }, async ({ workspace, workbench }) => {
    const agent = { brief: { mode: "primary", prompt: "Be brief.", permission: { "*": "deny" } } };
    writeFileSync(join(workspace, "opencode.json"), JSON.stringify({ agent, compaction: { tail_turns: 0 } }));
    const run = async (...args) => {
      const { exitCode, stdout, stderr } = await workbench.run(["opencode", "run", "--title=t", ...args], {
        cwd: "/workspace",
      });
      return { exitCode, output: stdout + stderr };
    };
    // This model has a token for each byte, so OpenCode's own instructions are too long for it.
    const first = await run("--agent=build", "Hello.");
    expect(first.output).toContain("does not fit in the 8192 tokens that tiny:latest can read");
    expect(first.output).not.toContain(PROBE_ANSWER);
    expect(first.exitCode).not.toBe(0);

    expect((await run("--agent=brief", "a".repeat(4000))).output).toContain(PROBE_ANSWER);
    const compacted = await run("--agent=brief", "--continue", "b".repeat(4000));
    expect(compacted.output).toContain("must be compacted");
    // The summary, and then the answer.
    expect(compacted.output).toContain(`${PROBE_ANSWER}\n${PROBE_ANSWER}`);

    const hopeless = await run("--agent=brief", "--continue", "c".repeat(9000));
    expect(hopeless.output).toContain("even after compacting");
    expect(hopeless.exitCode).not.toBe(0);
  });
});
