import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { addModel } from "../../src/host/provision/models/add.ts";
import { checkModel } from "../../src/host/provision/models/check/check.ts";
import { CHAT_FORMATS } from "../../src/host/provision/models/formats/chat-formats.ts";
import { PROBE_ANSWER } from "../../src/shared/model/probe-model.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { startHub } from "../support/model-servers.ts";
import { contentsOf, safetensorsModel, testGguf } from "../support/models.ts";
import { testSite } from "../support/site.ts";

const CALL = '<tool_call>{"name": "read_file", "arguments": {"path": "rtl/counter.sv"}}</tool_call>';
const { home } = testJob();
const ggufFile = async (options) => join(folderWith({ "m.gguf": await testGguf(options) }), "m.gguf");

describe("model check", () => {
  test("passes a model that has the context and calls the tool", async () => {
    const { job, site } = await testSite();
    await addModel(job, await openLab(join(labFolder(), "lab.yaml")), await ggufFile({ says: CALL, context: 2048 }), {
      name: "caller",
    });
    // The default lab's images, asked for less, since a long prompt takes a minute.
    const lab = { ...site.lab, config: { ...site.lab.config, context: 2048 } };
    const report = await checkModel(job, { ...site, lab }, "caller:latest");
    expect(report.checks.filter(({ ok }) => !ok)).toEqual([]);
    expect(report).toMatchObject({ ok: true, context: { asked: 2048, tokens: 2048 } });
    expect(report.tokensPerSecond).toBeGreaterThan(0);
  });

  test("fails one that is clamped, only talks, and does not fit", async () => {
    const cwd = labFolder();
    await airlab(["model", "add", await ggufFile({ context: 4096 }), "--name", "short"], { cwd });
    const { exitCode, json } = await airlab(["model", "check", "short", "--json", "--memory", "1GB"], { cwd });
    const report = { exitCode, ...json, failed: json.checks.filter(({ ok }) => !ok) };
    expect(report).toMatchObject({ exitCode: 1, context: { trained: 4096, tokens: 4096 } });
    expect(report.failed.map(({ id }) => id)).toEqual(["context", "tools", "memory"]);
    expect(report.failed[1].detail).toContain(PROBE_ANSWER);
  });
});

describe("safetensors", () => {
  test("convert to the same model from a folder and from the hub, and it runs", async () => {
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

  test("of an architecture that Ollama lacks are refused before their download", async () => {
    const hub = await startHub(safetensorsModel("NovelForCausalLM"));
    const before = await contentsOf(home.models);
    const result = await airlab(["model", "add", "acme/Tiny"], { cwd: labFolder(), env: { HF_ENDPOINT: hub.url } });
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("architecture is NovelForCausalLM") });
    expect(hub.storage.requests).toEqual([]);
    expect(await contentsOf(home.models)).toEqual(before);
  });
});

/** Lends `work` a lab with these models, and a function that posts to Ollama's address in it. */
async function withModels(models, work) {
  const { job, site } = await testSite();
  const own = testJob(folderWith());
  const lab = await openLab(join(labFolder(), "lab.yaml"));
  for (const [name, { template, ...options }] of Object.entries(models))
    await addModel(own, lab, await ggufFile(options), { name, template });
  const workspace = folderWith();
  await withThrowawayLab(job, site, { models: own.home.models, workspace }, async ({ boxes }) => {
    const script = `
      const url = "http://127.0.0.1:11434";
      while (!(await fetch(url).catch(() => {}))) await new Promise((done) => setTimeout(done, 200));
      const replies = [];
      for (const body of JSON.parse(require("fs").readFileSync(0)))
        replies.push(await (await fetch(url + process.argv[1], { method: "POST", body: JSON.stringify(body) })).json());
      console.log(JSON.stringify(replies));`;
    const post = async (path, bodies) => {
      const command = ["node", "-e", `(async () => {${script}})()`, path];
      return JSON.parse((await boxes.workbench.run(command, { input: JSON.stringify(bodies) })).stdout);
    };
    await work({ post, workspace, workbench: boxes.workbench });
  });
}

test("each chat format shows the model its tools, its call and the result", async () => {
  const names = Object.keys(CHAT_FORMATS);
  await withModels(
    Object.fromEntries(names.map((name) => [name, { template: name, context: 2048 }])),
    async ({ post }) => {
      const parameters = { type: "object", properties: { path: { type: "string" } } };
      const tools = [{ type: "function", function: { name: "read_file", description: "DESCRIPTION", parameters } }];
      const messages = [
        { role: "system", content: "RULES" },
        { role: "user", content: "QUESTION" },
        { role: "assistant", tool_calls: [{ function: { name: "read_file", arguments: { path: "ARGUMENT" } } }] },
        { role: "tool", tool_name: "read_file", content: "RESULT" },
      ];
      const replies = await post(
        "/api/chat",
        names.map((model) => ({ model, tools, messages, _debug_render_only: true })),
      );
      for (const [index, reply] of replies.entries()) {
        const prompt = reply._debug_info?.rendered_template ?? reply.error;
        expect(prompt, names[index]).toMatch(/^(?=.*RULES)(?=.*DESCRIPTION).*QUESTION.*ARGUMENT.*RESULT/s);
      }
    },
  );
});

test("a model's own sampling survives /v1, and a request's wins over it", async () => {
  // So hot that the weights hardly count. Ollama's own /v1 would put 1.0 in its place, and get the usual answer.
  await withModels(
    { hot: { context: 2048, numbers: { "general.sampling.temp": 1000, "general.sampling.top_p": 1 } } },
    async ({ post }) => {
      const request = { model: "hot", messages: [{ role: "user", content: "Hi" }], max_tokens: 12, seed: 1 };
      const replies = await post("/v1/chat/completions", [request, { ...request, temperature: 1 }]);
      const [own, overridden] = replies.map(({ choices }) => choices[0].message.content);
      expect(overridden).toBe(PROBE_ANSWER);
      expect(own).not.toBe(PROBE_ANSWER);
    },
  );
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
