import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NAME_PATTERN, nameFrom } from "../../src/host/provision/lab-file/model-name.ts";
import { assessModel } from "../../src/host/provision/models/check/assess.ts";
import { cacheBytesPerToken } from "../../src/host/provision/models/check/profile.ts";
import { parseMemory } from "../../src/host/provision/models/check/target.ts";
import { CHAT_FORMATS, detectFormat } from "../../src/host/provision/models/formats/chat-formats.ts";
import { readGguf } from "../../src/host/provision/models/formats/gguf.ts";
import { parseSource } from "../../src/host/provision/models/source.ts";
import { AirlabError } from "../../src/shared/error.ts";
import { folderWith } from "../support/folders.ts";
import { tinyLlama } from "../support/models.ts";

describe("the verdict on a model", () => {
  const profile = {
    name: "m",
    trainedContext: 262144,
    weightsBytes: 18e9,
    cacheBytesPerToken: 98304,
    template: "tools",
    sampling: {},
  };
  const target = { context: 65536, device: "nvidia", memory: { bytes: 32e9, isStated: true } };
  const call = (path) => ({ text: "", calls: [{ name: "read_file", arguments: JSON.stringify({ path }) }] });
  const loaded = { name: "m", size: 100, size_vram: 100, context_length: 65536 };
  const trial = {
    loaded,
    context: { tokens: 65536, seconds: 9 },
    writing: { tokens: 48, seconds: 2 },
    answers: [call("rtl/counter.sv")],
  };
  const failures = (change = {}) =>
    assessModel(
      { ...profile, ...change.profile },
      { ...target, ...change.target },
      { ...trial, ...change.trial },
    ).filter(({ ok }) => !ok);

  test("passes one that did everything", () => expect(failures()).toEqual([]));

  test.each([
    ["context", { trial: { context: { tokens: 65535, seconds: 9 } } }, /65535 tokens/],
    [
      "context",
      { trial: { context: undefined, loaded: { ...loaded, context_length: 32768 } } },
      /Not measured.*context: 32768/,
    ],
    ["tools", { trial: { answers: [call("other.sv")] } }, /other.sv.*trained to call/],
    ["tools", { profile: { template: "chat" }, trial: { answers: [{ error: "no tools", calls: [] }] } }, /--template/],
    ["memory", { target: { memory: { bytes: 24e9, isStated: true } } }, /6.44 GB of KV cache.*context: 39936/],
    ["gpu", { trial: { loaded: { ...loaded, size_vram: 75 } } }, /25% of m spilled.*Lower/],
    ["gpu", { trial: { loaded: { ...loaded, size_vram: 0 } } }, /100% of m spilled.*nvidia-smi/],
    ["gpu", { trial: { loaded: undefined } }, /did not say/],
    ["runs", { trial: { error: "model requires more system memory" } }, /machine with more memory/],
  ])("fails %s, with a remedy", (id, change, text) => {
    expect(failures(change).map(({ id, detail, remedy }) => [id, `${detail} ${remedy}`])).toEqual([
      [id, expect.stringMatching(text)],
    ]);
  });

  test.each([
    [{ "attention.head_count_kv": 4, "attention.key_length": 128, "attention.value_length": 128 }, 48 * 4 * 256 * 2],
    [{}, 48 * 32 * 128 * 2],
    [{ "attention.head_count_kv": [0, 8, 0, 8] }, 16 * 128 * 2],
  ])("sizes the KV cache of %j", (more, bytes) => {
    const fields = Object.entries({ block_count: 48, embedding_length: 2048, "attention.head_count": 32, ...more });
    const metadata = Object.fromEntries(fields.map(([key, value]) => [`x.${key}`, value]));
    expect(cacheBytesPerToken({ "general.architecture": "x", ...metadata })).toBe(bytes);
  });

  test("reads memory as it is sold, and never without a unit", () => {
    for (const typed of ["64GB", "64 gib", "64g", "65536MB"]) expect(parseMemory(typed)).toBe(64 * 2 ** 30);
    for (const typed of ["64", "0GB", "-1GB", "lots"]) expect(() => parseMemory(typed)).toThrow(/not an amount/);
  });
});

describe("what the user types", () => {
  test.each([
    ["qwen3-coder:30b", { from: "registry", name: "qwen3-coder:30b" }],
    [" Qwen3 ", { from: "registry", name: "qwen3:latest" }],
    ["library/qwen3:8b", { from: "registry", name: "qwen3:8b" }],
    ["ollama:me/coder:7b", { from: "registry", name: "me/coder:7b" }],
    ["https://ollama.com/library/qwen3:8b", { from: "registry", name: "qwen3:8b" }],
    ["Acme/Big-GGUF:Q8_0", { from: "hub", repository: "Acme/Big-GGUF", variant: "Q8_0" }],
    ["https://huggingface.co/Acme/Big/tree/main/", { from: "hub", repository: "Acme/Big" }],
    [
      "https://huggingface.co/Acme/Big/resolve/main/a/b.gguf?download=true",
      { repository: "Acme/Big", variant: "a/b.gguf" },
    ],
    ["models/here.gguf", { from: "local" }],
  ])("%s", async (typed, source) => {
    expect(await parseSource(typed, folderWith({ "models/here.gguf": "" }))).toMatchObject(source);
  });

  test.each([
    "secret.gguf",
    "./secret",
    "/a/secret",
    "~/secret",
    "models/secret",
    "a/b/c",
    "secret/",
    "C:\\m",
    "a/b.GGUF",
  ])("a mistyped path such as %s is never sent to a server", (typed) =>
    expect(parseSource(typed, folderWith({ "models/here.gguf": "" }))).rejects.toThrow(/does not exist/),
  );

  test("any text is a source or a clear error, and makes a valid name", async () => {
    const cwd = folderWith();
    const pieces = fc.array(
      fc.oneof(fc.constantFrom("/", ":", "..", "hf.co/", "ollama:", "a"), fc.string({ unit: "binary" })),
    );
    const property = fc.asyncProperty(
      pieces.map((parts) => parts.join("")),
      async (text) => {
        const source = await parseSource(text, cwd).catch((error) => void expect(error).toBeInstanceOf(AirlabError));
        if (source?.from === "registry") expect(source.name).toMatch(NAME_PATTERN);
        expect(nameFrom(text, text)).toMatch(NAME_PATTERN);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test("a GGUF cut at any byte is refused", async () => {
  const whole = tinyLlama(4096);
  const file = join(folderWith(), "m.gguf");
  const lengths = fc.oneof(fc.nat(7000), fc.nat(whole.length - 1));
  const property = fc.asyncProperty(lengths, async (length) => {
    writeFileSync(file, whole.subarray(0, length));
    await expect(readGguf(file, "m")).rejects.toThrow(/truncated|not a GGUF/);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test.each([
  ["chatml", "<|im_start|> <tool_call>"],
  ["chatml-thinking", "<|im_start|> {% if enable_thinking %}<think>"],
  ["qwen3-coder", "<|im_start|> <tool_call>\\n<function="],
  ["qwen3.5", "<|im_start|> <function= <think>"],
  ["llama3", "<|start_header_id|>"],
  ["none", "<|im_start|>user<|im_sep|>"],
  ["none", ""],
])("finds the format %s in %s", (name, jinja) => expect(detectFormat(jinja)).toBe(CHAT_FORMATS[name]));
