import { open } from "node:fs/promises";
import { basename } from "node:path";
import type { GGUFParseOutput } from "@huggingface/gguf";
import { badInput } from "../../../../shared/error.ts";

export type Metadata = Record<string, unknown>;

export interface Gguf {
  metadata: Metadata;
  parameters: number;
  header: GGUFParseOutput;
  size: number;
}

/** Weights and bytes in one block, by ggml's number for the type. */
// biome-ignore format: a table
const BLOCKS: Record<number, [number, number]> = {
  0: [1, 4], 1: [1, 2], 2: [32, 18], 3: [32, 20], 6: [32, 22], 7: [32, 24], 8: [32, 34], 9: [32, 36],
  10: [256, 84], 11: [256, 110], 12: [256, 144], 13: [256, 176], 14: [256, 210], 15: [256, 292],
  16: [256, 66], 17: [256, 74], 18: [256, 98], 19: [256, 50], 20: [32, 18], 21: [256, 110], 22: [256, 82],
  23: [256, 136], 24: [1, 1], 25: [1, 2], 26: [1, 4], 27: [1, 8], 28: [1, 8], 29: [256, 56], 30: [1, 2],
  34: [256, 54], 35: [256, 66], 39: [32, 17],
};
/** Ollama's own files use type 4, which ggml retired, for MXFP4. An unknown type counts as one bit a weight. */
const blockOf = (type: number) => BLOCKS[type === 4 ? 39 : type] ?? [8, 1];

export const isGguf = (path: string): boolean => /\.gguf$/i.test(path);
export const isWeightsGguf = (path: string): boolean => isGguf(path) && !/mmproj|imatrix/i.test(basename(path));

export const isShard = (metadata: object): boolean => Number((metadata as Metadata)["split.count"]) > 1;

export const LFS_POINTER = "version https://git-lfs";
export const lfsPointer = (label: string) =>
  badInput(`${label} is a Git LFS pointer, not the file itself.`, "Run `git lfs pull` in its folder.");

/** The header of a GGUF file that has all the tensors which it lists. */
export async function readGguf(file: string, label: string): Promise<Gguf> {
  const { start, size } = await readStart(file, 32);
  if (start.toString().startsWith(LFS_POINTER)) throw lfsPointer(label);
  if (!start.toString().startsWith("GGUF")) {
    throw badInput(`${label} is not a GGUF file.`, "Give a .gguf file, a folder of safetensors, or an Ollama store.");
  }
  const again = "Download or copy it again.";
  const { gguf } = await import("@huggingface/gguf");
  const header = await gguf(file, { allowLocalFile: true }).catch(() => undefined);
  // The reader takes what lies past the end of a file for zeros. Only the first of several shards may have no tensor.
  if (!header || header.tensorInfoByteRange[1] > size || !(header.tensorInfos.length > 0 || isShard(header.metadata)))
    throw badInput(`${label} is truncated or damaged: its header cannot be read.`, again);
  let parameters = 0;
  let end = 0;
  for (const { shape, dtype, offset } of header.tensorInfos) {
    const count = shape.reduce((product, length) => product * Number(length), 1);
    const [weights, bytes] = blockOf(dtype);
    parameters += count;
    end = Math.max(end, Number(header.tensorDataOffset + offset) + (count / weights) * bytes);
  }
  if (size < end) throw badInput(`${label} is truncated: it has ${size} bytes, and its tensors need ${end}.`, again);
  return { metadata: { ...header.metadata }, parameters, header, size };
}

export async function readStart(file: string, length: number): Promise<{ start: Buffer; size: number }> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, 0);
    return { start: buffer.subarray(0, bytesRead), size: (await handle.stat()).size };
  } finally {
    await handle.close();
  }
}

export const alignmentOf = (metadata: Metadata): number => Number(metadata["general.alignment"] ?? 32);
export const paddingAfter = (length: number, alignment: number): Buffer =>
  Buffer.alloc((alignment - (length % alignment)) % alignment);

/** The architecture that the first bytes of a GGUF file name. Its writers put that first. */
export function architectureIn(start: Buffer): string | undefined {
  const [, length, rest] = /general\.architecture.{4}(.).{7}(.*)/s.exec(start.toString("latin1")) ?? [];
  return rest?.slice(0, length?.charCodeAt(0));
}

/** A number under the model's architecture, such as `block_count`. Some models have one for each layer. */
export function numbersOf(metadata: Metadata, key: string): number[] {
  const value = metadata[`${metadata["general.architecture"]}.${key}`];
  return value === undefined ? [] : [value].flat().map(Number);
}
