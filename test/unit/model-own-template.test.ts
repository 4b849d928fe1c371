import { join } from "node:path";
import { Template } from "@huggingface/jinja";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readProfile } from "../../src/host/provision/models/check/profile.ts";
import { faultIn, jinjaInFiles, jinjaInHeader } from "../../src/host/provision/models/formats/jinja.ts";
import { endsOfTurn, specialTokens } from "../../src/host/provision/models/formats/special-tokens.ts";
import { formatManifest, Type } from "../../src/host/provision/models/manifest.ts";
import { recordModel } from "../../src/host/provision/models/record.ts";
import { restoreModels } from "../../src/host/provision/models/restore.ts";
import { blobsOf } from "../../src/host/provision/models/store.ts";
import { gatherModels } from "../../src/host/transfer/bundle/models.ts";
import { ownTemplateSchema } from "../../src/shared/model/own-template.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { airlab } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { emptyStore, fileWith, hubWith } from "../support/model-intake.ts";
import { COMMIT } from "../support/model-servers.ts";
import { CHATML, testGguf } from "../support/models.ts";

const NOVEL = "{{ bos_token }}{% for m in messages %}<{{ m.role }}>{{ m.content }}{{ eos_token }}{% endfor %}";
const ggufWith = async (options) => fileWith("m.gguf", await testGguf(options));

describe("model add", () => {
  test("keeps a template of no known format, warns of nothing, and bundles it", async () => {
    const { job, lab, json } = await emptyStore();
    const args = ["model", "add", await ggufWith({ jinja: NOVEL }), "--lab", lab.file, "--json"];
    const { json: model } = await airlab(args, { env: { AIRLAB_HOME: job.home.root } });
    expect(model.warnings).toEqual([]);
    const own = { format: 1, jinja: NOVEL, bos: "<s>", eos: "</s>", addsBos: true };
    expect(ownTemplateSchema.parse(json(model, "ownTemplate"))).toEqual(own);
    expect(json(model, "params")).toEqual({ stop: ["</s>"] });
    const { files } = await gatherModels(job.home, { models: [model] }, lab.config);
    expect(files.map(({ hash }) => hash)).toContain(hashOf(JSON.stringify(own)));
  });

  test.each([
    ["qwen3moe", "<function=", "qwen3-coder", false],
    ["seed_oss", "<function=", "qwen3-coder", true],
    ["qwen35", "<function=<think>", "qwen3.5", false],
    ["nemotron_h_moe", "<function=<think>", "qwen3.5", true],
    ["qwen3moe", "", "qwen3-vl-instruct", true],
  ])(
    "%s with ChatML and '%s' gets the renderer %s; its own template too: %s",
    async (architecture, sign, renderer, isOwn) => {
      const { add, json } = await emptyStore();
      const model = await add(await ggufWith({ architecture, jinja: CHATML + sign }));
      expect(json(model, "config").renderer).toBe(renderer);
      expect(json(model, "ownTemplate")?.jinja).toBe(isOwn ? CHATML + sign : undefined);
    },
  );

  test("leaves out a template that does not parse, and says so", async () => {
    const { job, add, layer, notices } = await emptyStore();
    const model = await add(await ggufWith({ jinja: "{% for m in messages %}" }));
    expect(layer(model, "ownTemplate")).toBeUndefined();
    expect(notices()).toEqual([expect.stringMatching(/does not parse as Jinja.*--template FILE/)]);
    expect((await readProfile(job.home.models, model.name)).template).toBe("none");
  });

  test("--template takes Jinja, even over Ollama's own renderer, and any other choice leaves the layer out", async () => {
    const { add, json } = await emptyStore();
    const file = await ggufWith({ architecture: "qwen3moe", jinja: `${CHATML}<function=` });
    const model = await add(file, { template: fileWith("t.jinja", NOVEL) });
    expect([model.template, json(model, "ownTemplate").jinja]).toEqual(["file", NOVEL]);
    for (const template of ["llama3", fileWith("t", "{{ .Prompt }}")])
      expect(json(await add(await ggufWith(), { template }), "ownTemplate")).toBeNull();
  });

  test.each([
    [JSON.stringify({ chat_template: NOVEL }), /it is JSON/],
    ["{% if x %}{% endif %}", /does not use `messages`/],
  ])("--template refuses %s", async (text, message) => {
    const { add } = await emptyStore();
    await expect(add(await ggufWith(), { template: fileWith("t", text) })).rejects.toThrow(message);
  });
});

describe("fetch", () => {
  test("restores the layer", async () => {
    const { add, json, expectRestored } = await emptyStore();
    await hubWith({ "t.gguf": await testGguf({ jinja: NOVEL }) });
    expect(json(await add("acme/Tiny"), "ownTemplate").jinja).toBe(NOVEL);
    await expectRestored();
  });

  test("restores a model that was locked without the layer and its stop words", async () => {
    const { job, lab } = await emptyStore();
    const weights = await testGguf();
    await hubWith({ "t.gguf": weights });
    const blobs = Object.entries({
      config:
        '{"model_format":"gguf","model_family":"llama","model_families":["llama"],"model_type":"23.8K","file_type":"F32","renderer":"qwen3-vl-instruct","parser":"qwen3-vl-instruct"}',
      weights,
      params: '{"stop":["<|im_start|>","<|im_end|>"]}',
    }).map(([kind, data]) => ({ type: Type[kind], hash: hashOf(data), bytes: data.length }));
    const text = formatManifest(blobs);
    const [name, manifest] = ["old:latest", { hash: hashOf(text), bytes: text.length }];
    await recordModel(lab, name, { name, from: "hub", source: "acme/Tiny", revision: COMMIT, manifest, blobs });
    expect((await restoreModels(job, lab)).missing).toEqual([]);
    expect(await blobsOf(job.home.models, name)).toEqual(blobs);
  });
});

describe("finding the template", () => {
  const inFiles = (files) => {
    const folder = folderWith(files);
    return jinjaInFiles(new Map(Object.keys(files).map((name) => [name, join(folder, name)])));
  };
  const settings = (chat_template) => JSON.stringify({ chat_template });

  test("each file wins over those after it", async () => {
    const all = Object.entries({
      "chat_template.jinja": "A",
      "chat_template.json": settings("B"),
      "tokenizer_config.json": settings("C"),
    });
    const found = await Promise.all([0, 1, 2, 3].map((from) => inFiles(Object.fromEntries(all.slice(from)))));
    expect(found).toEqual(["A", "B", "C", ""]);
    expect(await inFiles({ "tokenizer_config.json": settings(null) })).toBe("");
  });

  test("named templates become one, which renders as each did", async () => {
    const named = { default: "\nplain\n", rag: "no", tool_use: "{% macro f() %}tools{% endmacro %}\n{{ f() }}\n\n" };
    const list = Object.entries(named).map(([name, template]) => ({ name, template }));
    const jinja = await inFiles({ "tokenizer_config.json": settings(list) });
    for (const [tools, part] of [
      [[1], named.tool_use],
      [[], named.default],
      [undefined, named.default],
    ])
      expect(new Template(jinja).render({ tools })).toBe(new Template(part).render({}));
    const header = { "tokenizer.chat_template": named.default, "tokenizer.chat_template.tool_use": named.tool_use };
    expect(jinjaInHeader(header)).toBe(jinja);
  });

  test("a template is never run, and one too deep or too long is a fault", async () => {
    expect(await faultIn("{{ raise_exception(messages) }}")).toBeUndefined();
    expect(await faultIn(`{{ ${"(".repeat(100_000)}messages }}`)).toMatch(/does not parse/);
    expect(await faultIn(NOVEL.padEnd(1_000_001))).toMatch(/longer than/);
  });

  test("any part of a template that stops inside its loop is a fault", () =>
    fc.assert(
      fc.asyncProperty(fc.nat(NOVEL.length - 1), async (length) => {
        expect(await faultIn(NOVEL.slice(0, length))).toEqual(expect.any(String));
      }),
      { seed: 1, numRuns: 60 },
    ));
});

describe("special tokens", () => {
  const header = (architecture, settings) => ({
    "general.architecture": architecture,
    ...Object.fromEntries(Object.entries(settings).map(([key, value]) => [`tokenizer.ggml.${key}`, value])),
  });

  test.each([
    ["llama", { model: "llama" }, true],
    ["llama", { model: "llama", add_bos_token: false }, false],
    ["llama", { model: "gpt2", pre: "llama-bpe" }, true],
    ["granite", { model: "gpt2", pre: "dbrx" }, false],
    ["granite", { model: "gpt2", add_bos_token: true }, true],
    ["qwen3", { model: "gpt2", pre: "qwen2" }, true],
    ["nemotron_h", { model: "gpt2", pre: "pixtral" }, false],
  ])("Ollama starts a prompt for %s with %j with bos: %s", (architecture, settings, addsBos) =>
    expect(specialTokens(header(architecture, settings)).addsBos).toBe(addsBos),
  );

  test("gpt-oss stops at a call and at its answer's end, but not between its messages", () => {
    const tokens = ["<|end|>", "<|return|>", "<|call|>", "<|endoftext|>", "<|eot_id|>", "call"];
    const metadata = header("gpt-oss", { tokens, eos_token_id: 1, eot_token_id: 0 });
    const stops = endsOfTurn(metadata, "<|end|> <|call|> <|return|>", [3, 5, 99]);
    expect(stops).toEqual(["<|return|>", "<|endoftext|>", "<|call|>"]);
  });

  test("a header with anything in its fields gives a valid layer", () => {
    const keys = ["tokens", "model", "bos_token_id", "eos_token_id", "eos_token_ids", "add_bos_token"];
    const value = fc.oneof(fc.nat(3), fc.string(), fc.boolean(), fc.array(fc.oneof(fc.nat(3), fc.string())));
    fc.assert(
      fc.property(fc.dictionary(fc.constantFrom(...keys), value), (settings) => {
        const metadata = header("llama", settings);
        expect(ownTemplateSchema.safeParse({ format: 1, jinja: "", ...specialTokens(metadata) }).success).toBe(true);
        expect(endsOfTurn(metadata, "")).not.toContain("");
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});
