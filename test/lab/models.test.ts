import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { addModel } from "../../src/host/provision/models/add.ts";
import { checkModel } from "../../src/host/provision/models/check/check.ts";
import { CHAT_FORMATS } from "../../src/host/provision/models/formats/chat-formats.ts";
import { readGguf } from "../../src/host/provision/models/formats/gguf.ts";
import { Type } from "../../src/host/provision/models/manifest.ts";
import { PROBE_ANSWER } from "../../src/shared/model/probe-model.ts";
import { blobPath } from "../../src/shared/model/store-paths.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { ggufFile, withModels } from "../support/model-lab.ts";
import { ollamaModel, startHub, startRegistry } from "../support/model-servers.ts";
import { contentsOf, safetensorsModel, testGguf } from "../support/models.ts";
import { testSite } from "../support/site.ts";

const CALL = '<tool_call>{"name": "read_file", "arguments": {"path": "rtl/counter.sv"}}</tool_call>';
const { home } = testJob();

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

test("safetensors of an architecture that Ollama lacks are refused before their download", async () => {
  const hub = await startHub(safetensorsModel("NovelForCausalLM"));
  const before = await contentsOf(home.models);
  const result = await airlab(["model", "add", "acme/Tiny"], { cwd: labFolder(), env: { HF_ENDPOINT: hub.url } });
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("architecture is NovelForCausalLM") });
  expect(hub.storage.requests).toEqual([]);
  expect(await contentsOf(home.models)).toEqual(before);
});

test("a GGUF of an architecture that Ollama lacks is refused after its first bytes, and a known one is taken", async () => {
  const add = async (architecture) => {
    const hub = await startHub({ "t.gguf": await testGguf({ architecture }) });
    const result = await airlab(["model", "add", "acme/Tiny"], { cwd: labFolder(), env: { HF_ENDPOINT: hub.url } });
    return { ...result, ranges: hub.storage.requests.map(({ headers }) => headers.range) };
  };
  expect(await add("novel9")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/cannot run acme\/Tiny, whose architecture is novel9.*llama.cpp/s),
    ranges: ["bytes=0-4095"],
  });
  expect(await add("granite")).toMatchObject({ exitCode: 0, ranges: ["bytes=0-4095", undefined] });
});

test("the registry's weights of such an architecture are refused in the same way", async () => {
  const registry = await startRegistry(ollamaModel(await testGguf({ architecture: "novel9" })));
  const env = { AIRLAB_MODEL_REGISTRY: registry.url };
  const result = await airlab(["model", "add", "tiny:1b"], { cwd: labFolder(), env });
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("architecture is novel9") });
  expect(registry.storage.requests.map(({ headers }) => headers.range)).toEqual(["bytes=0-4095"]);
});

test.each([
  ["smollm", { type: "Sequence", pretokenizers: [{ type: "Digits", individual_digits: true }, { type: "ByteLevel" }] }],
  ["gpt-2", { type: "ByteLevel", use_regex: true }],
  ["default", { type: "Whitespace" }],
])("a converted model splits text as its tokenizer does: %s", async (name, pre_tokenizer) => {
  const files = safetensorsModel();
  files["tokenizer.json"] = JSON.stringify({ ...JSON.parse(files["tokenizer.json"]), pre_tokenizer });
  const { json, stderr } = await airlab(["model", "add", folderWith(files), "--name", "split", "--json"], {
    cwd: labFolder(),
  });
  const weights = json.blobs.find(({ type }) => type === Type.weights);
  const { metadata } = await readGguf(join(home.models, blobPath(weights.hash)), "split");
  expect([metadata["tokenizer.ggml.pre"], stderr.includes("splits text")]).toEqual([name, name === "default"]);
});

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
