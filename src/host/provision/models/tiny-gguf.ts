import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PROBE_ANSWER, PROBE_MODEL } from "../../../shared/model/probe-model.ts";

export const WIDTH = 32;
const ALIGNMENT = 32;
const TOKENS = [
  "<unk>",
  "<s>",
  "</s>",
  ...Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`),
];
const END_TOKEN = 2;

const Type = { u32: 4, i32: 5, f32: 6, string: 8, array: 9 } as const;
const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const field = (key: string, type: number, ...value: Buffer[]) => Buffer.concat([text(key), u32(type), ...value]);
const list = (key: string, type: number, items: Buffer[]) =>
  field(key, Type.array, u32(type), u64(items.length), ...items);
const padded = (bytes: Buffer) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

function tensor(name: string, shape: number[], valueAt: (index: number) => number) {
  const length = shape.reduce((a, b) => a * b);
  return { name, shape, data: padded(Buffer.from(Float32Array.from({ length }, (_, i) => valueAt(i)).buffer)) };
}

/** A model's one block: its settings, and the shapes of its tensors. Those are all zero, so it changes nothing. */
export interface Block {
  architecture: string;
  settings: Record<string, number>;
  shapes: Record<string, number[]>;
}

/** Ollama cuts a prompt in the same way for any model. With attention, reading it would take the square of its length. */
const RECURRENT: Block = {
  architecture: "mamba",
  settings: {
    feed_forward_length: 0,
    "attention.head_count": 0,
    "ssm.conv_kernel": 4,
    "ssm.inner_size": 2 * WIDTH,
    "ssm.state_size": 16,
    "ssm.time_step_rank": 2,
  },
  shapes: {
    "ssm_in.weight": [WIDTH, 4 * WIDTH],
    "ssm_conv1d.weight": [4, 2 * WIDTH],
    "ssm_conv1d.bias": [2 * WIDTH],
    "ssm_x.weight": [2 * WIDTH, 2 + 2 * 16],
    "ssm_dt.weight": [2, 2 * WIDTH],
    "ssm_dt.bias": [2 * WIDTH],
    ssm_a: [16, 2 * WIDTH],
    ssm_d: [2 * WIDTH],
    "ssm_out.weight": [2 * WIDTH, WIDTH],
  },
};

/** A model of one block, with one token for each byte. Its weights are set so that its answer is known. */
export function tinyGguf(contextLength: number, { architecture, settings, shapes }: Block): Buffer {
  const own = { context_length: contextLength, embedding_length: WIDTH, block_count: 1, ...settings };
  const fields = [
    field("general.architecture", Type.string, text(architecture)),
    ...Object.entries({
      "general.file_type": 0,
      ...Object.fromEntries(Object.entries(own).map(([key, value]) => [`${architecture}.${key}`, value])),
      "tokenizer.ggml.unknown_token_id": 0,
      "tokenizer.ggml.bos_token_id": 1,
      "tokenizer.ggml.eos_token_id": END_TOKEN,
    }).map(([key, value]) => field(key, Type.u32, u32(value))),
    field(`${architecture}.attention.layer_norm_rms_epsilon`, Type.f32, f32(1e-5)),
    field("tokenizer.ggml.model", Type.string, text("llama")),
    list("tokenizer.ggml.tokens", Type.string, TOKENS.map(text)),
    list(
      "tokenizer.ggml.scores",
      Type.f32,
      TOKENS.map(() => f32(0)),
    ),
    // Token types: 2 is unknown, 3 is control, 6 is a byte.
    list(
      "tokenizer.ggml.token_type",
      Type.i32,
      TOKENS.map((_, id) => u32([2, 3, 3][id] ?? 6)),
    ),
  ];
  // The answer's nth token lights dimension n + 1, any other lights 0, and dimension n picks the nth token.
  const answer = [...Buffer.from(PROBE_ANSWER)].map((byte) => 3 + byte).concat(END_TOKEN);
  const perToken = (name: string, dimensionOf: (token: number) => number) =>
    tensor(name, [WIDTH, TOKENS.length], (i) => (i % WIDTH === dimensionOf(Math.floor(i / WIDTH)) ? 10 : 0));
  const tensors = [
    perToken("token_embd.weight", (token) => answer.indexOf(token) + 1),
    perToken("output.weight", (token) => answer.indexOf(token)),
    ...["output_norm", "blk.0.attn_norm"].map((name) => tensor(`${name}.weight`, [WIDTH], () => 1)),
    ...Object.entries(shapes).map(([name, shape]) => tensor(`blk.0.${name}`, shape, () => 0)),
  ];
  let offset = 0;
  const index = tensors.map(({ name, shape, data }) => {
    const entry = Buffer.concat([text(name), u32(shape.length), ...shape.map(u64), u32(0), u64(offset)]);
    offset += data.length;
    return entry;
  });
  const header = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(fields.length), ...fields, ...index];
  return Buffer.concat([padded(Buffer.concat(header)), ...tensors.map(({ data }) => data)]);
}

/** Puts the audit's model in an Ollama store, for a lab whose context is `contextLength`. */
export async function writeProbeModel(storeDir: string, contextLength: number): Promise<void> {
  const write = async (path: string, content: Buffer | string) => {
    await mkdir(dirname(join(storeDir, path)), { recursive: true });
    await writeFile(join(storeDir, path), content);
  };
  const blob = async (mediaType: string, content: Buffer | string) => {
    const hash = createHash("sha256").update(content).digest("hex");
    await write(`blobs/sha256-${hash}`, content);
    return { mediaType, digest: `sha256:${hash}`, size: Buffer.byteLength(content) };
  };
  const config = { model_format: "gguf", model_family: RECURRENT.architecture, file_type: "F32" };
  const manifest = {
    schemaVersion: 2,
    mediaType: "application/vnd.docker.distribution.manifest.v2+json",
    config: await blob("application/vnd.docker.container.image.v1+json", JSON.stringify(config)),
    layers: [
      // Trained for longer than the lab asks, so that the limit which is measured is the server's.
      await blob("application/vnd.ollama.image.model", tinyGguf(contextLength * 2, RECURRENT)),
      // Ollama refuses a request with tools unless the template mentions them.
      await blob("application/vnd.ollama.image.template", "{{ if .Tools }}{{ end }}{{ .Prompt }}"),
      // Ollama's threads spin while they wait for each other, which on a busy machine takes minutes.
      await blob("application/vnd.ollama.image.params", JSON.stringify({ num_thread: 1 })),
    ],
  };
  await write(`manifests/${PROBE_MODEL.replace(":", "/")}`, JSON.stringify(manifest));
}
