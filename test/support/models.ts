import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buildGgufHeader, GGUFValueType, gguf, serializeGgufMetadata } from "@huggingface/gguf";
import { onTestFinished } from "vitest";
import { tinyGguf, WIDTH } from "../../src/host/provision/models/tiny-gguf.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { folderWith } from "./folders.ts";

export const CHATML = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}";

/** The audit's tiny model, with more in its header. With `says`, its weights give that text as the one answer. */
export async function testGguf({
  context = 65536,
  jinja = CHATML,
  says = "",
  numbers = {},
  strings = {},
  architecture,
} = {}) {
  const original = tinyLlama(context, architecture);
  const file = join(folderWith({ "m.gguf": original }), "m.gguf");
  const parsed = await gguf(file, { allowLocalFile: true, typedMetadata: true });
  const metadata = { ...parsed.typedMetadata };
  if (jinja) metadata["tokenizer.chat_template"] = { type: GGUFValueType.STRING, value: jinja };
  for (const [key, value] of Object.entries(numbers)) metadata[key] = { type: GGUFValueType.FLOAT32, value };
  for (const [key, value] of Object.entries(strings)) metadata[key] = { type: GGUFValueType.STRING, value };
  const data = original.subarray(Number(parsed.tensorDataOffset));
  if (says) {
    // The byte 0xFE is in no text, so its token is free. It follows any other token, and the end follows it.
    const token = 3 + 0xfe;
    metadata["tokenizer.ggml.tokens"].value[token] = says.replaceAll(" ", "▁");
    metadata["tokenizer.ggml.token_type"].value[token] = 1;
    const [embedding, output] = parsed.tensorInfos.map(({ offset }) => Number(offset) + token * 32 * 4);
    data.writeFloatLE(0, embedding);
    data.writeFloatLE(10, embedding + 7 * 4);
    data.writeFloatLE(20, output);
  }
  const header = await buildGgufHeader(new Blob([original]), metadata, parsed);
  return Buffer.concat([Buffer.from(await header.arrayBuffer()), data]);
}

/** The shards of a GGUF, by name, as llama.cpp cuts them: each has as many tensors as `counts` says, and the last has the rest. */
export async function shardedGguf(stem, whole, counts) {
  const file = join(folderWith({ "m.gguf": whole }), "m.gguf");
  const { typedMetadata, tensorInfos, tensorDataOffset } = await gguf(file, {
    allowLocalFile: true,
    typedMetadata: true,
  });
  const data = whole.subarray(Number(tensorDataOffset));
  const number = (bytes, value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, bytes);
  const offsetOf = (at) => Number(tensorInfos[at]?.offset ?? data.length);
  const { UINT16, INT32, UINT64 } = GGUFValueType;
  let next = 0;
  const shards = [...counts, tensorInfos.length].map((count, at, { length }) => {
    const [from, own] = [offsetOf(next), tensorInfos.slice(next, next + count)];
    next += count;
    const settings = {
      ...(at === 0 ? typedMetadata : { version: typedMetadata.version }),
      tensor_count: { type: UINT64, value: BigInt(own.length) },
      "split.no": { type: UINT16, value: at },
      "split.count": { type: UINT16, value: length },
      "split.tensors.count": { type: INT32, value: tensorInfos.length },
    };
    const header = Buffer.concat([
      serializeGgufMetadata(settings, { alignment: 1 }),
      ...own.flatMap(({ name, shape, dtype, offset }) => [
        ...[number(8, name.length), Buffer.from(name), number(4, shape.length), ...shape.map((n) => number(8, n))],
        ...[number(4, dtype), number(8, Number(offset) - from)],
      ]),
    ]);
    const padded = Buffer.concat([header], Math.ceil(header.length / 32) * 32);
    return [
      `${stem}-0000${at + 1}-of-0000${length}.gguf`,
      Buffer.concat([padded, data.subarray(from, offsetOf(next))]),
    ];
  });
  return Object.fromEntries(shards);
}

function safetensors(shapes) {
  let end = 0;
  const entries = Object.entries(shapes).map(([name, shape]) => {
    const start = end;
    end += shape.reduce((a, b) => a * b) * 4;
    return [name, { dtype: "F32", shape, data_offsets: [start, end] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const weights = Float32Array.from({ length: end / 4 }, (_, index) => Math.sin(index) / 10);
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer),
    header,
    Buffer.from(weights.buffer),
  ]);
}

/** The files of an untrained llama in two shards. */
export function safetensorsModel(architecture = "LlamaForCausalLM") {
  const square = ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj"];
  const layer = Object.fromEntries(
    [
      ...[...square, "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"].map((name) => [name, [32, 32]]),
      ...["input_layernorm", "post_attention_layernorm"].map((name) => [name, [32]]),
    ].map(([name, shape]) => [`model.layers.0.${name}.weight`, shape]),
  );
  const tokens = [...Array.from({ length: 94 }, (_, i) => String.fromCharCode(33 + i)), "Ġ", "Ċ", "ab", "<|im_end|>"];
  const shards = {
    "model-00001-of-00002.safetensors": { "model.embed_tokens.weight": [tokens.length, 32], "model.norm.weight": [32] },
    "model-00002-of-00002.safetensors": layer,
  };
  const places = Object.entries(shards).flatMap(([file, shapes]) => Object.keys(shapes).map((name) => [name, file]));
  const json = {
    "model.safetensors.index.json": { weight_map: Object.fromEntries(places) },
    "config.json": {
      architectures: [architecture],
      ...{ vocab_size: tokens.length, hidden_size: 32, intermediate_size: 32, num_hidden_layers: 1 },
      ...{ num_attention_heads: 1, num_key_value_heads: 1, max_position_embeddings: 32768, rms_norm_eps: 1e-5 },
    },
    "generation_config.json": { temperature: 0.6, top_p: 0.95, repetition_penalty: 1.05 },
    "tokenizer.json": {
      model: { type: "BPE", vocab: Object.fromEntries(tokens.map((t, i) => [t, i])), merges: ["a b"] },
    },
  };
  return {
    ...Object.fromEntries(Object.entries(shards).map(([file, shapes]) => [file, safetensors(shapes)])),
    ...Object.fromEntries(Object.entries(json).map(([file, value]) => [file, JSON.stringify(value)])),
    "chat_template.jinja": CHATML,
  };
}

/** Every file below a folder, with its hash. */
export async function contentsOf(folder) {
  const paths = existsSync(folder) ? await listFiles(folder) : [];
  return Object.fromEntries(paths.map((path) => [path, hashOf(readFileSync(join(folder, path)))]));
}

/** A server on loopback for the current test. `requests` gathers what it was asked. */
export async function serve(handle, make = createServer) {
  const requests = [];
  const server = make((request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, server };
}

/** Answers with `content`, or the range that was asked for. After `cutAfter` bytes it drops the connection. */
export function sendBytes(request, response, content, cutAfter = Number.POSITIVE_INFINITY) {
  const [range, start = 0, last] = /bytes=(\d+)-(\d+)?/.exec(request.headers.range ?? "") ?? [];
  const body = Buffer.from(content).subarray(Number(start), last && Number(last) + 1);
  response.writeHead(range ? 206 : 200, { "content-length": body.length });
  if (body.length <= cutAfter) response.end(body);
  else response.write(body.subarray(0, cutAfter), () => setTimeout(() => response.destroy(), 200));
}

/** The audit's model, but with attention and a KV cache, as users' models have. */
export function tinyLlama(context, architecture = "llama") {
  const matrices = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
  return tinyGguf(context, {
    architecture,
    settings: {
      feed_forward_length: WIDTH,
      "attention.head_count": 1,
      "attention.head_count_kv": 1,
      "rope.dimension_count": WIDTH,
    },
    shapes: {
      "ffn_norm.weight": [WIDTH],
      ...Object.fromEntries(matrices.map((name) => [`${name}.weight`, [WIDTH, WIDTH]])),
    },
  });
}
