import { basename } from "node:path";
import { badInput } from "../../../../shared/error.ts";
import { requireSpace } from "../../../system/space.ts";
import { Type } from "../manifest.ts";
import { bytesOf, type Intake, stageStream } from "../stage.ts";
import type { Staged } from "../store.ts";
import { alignmentOf, type Gguf, paddingAfter, readGguf, readStart } from "./gguf.ts";

const SHARD = /-(\d{5})-of-(\d{5})(\.gguf)$/i;
const TENSOR_COUNT_AT = 8;
const COUNT_KEY = "split.count";

export const isLaterShard = (path: string): boolean => Number(SHARD.exec(path)?.[1] ?? 1) > 1;

/** The name of the file that shards were cut from. */
export const wholeName = (path: string): string => path.replace(SHARD, "$3");

/** All the files of the GGUF that `path` belongs to, in order. */
export function shardsOf(path: string, siblings: string[]): string[] {
  const count = Number(SHARD.exec(path)?.[2] ?? 1);
  if (count < 2) return [path];
  const nth = (at: number) => path.replace(SHARD, `-${`${at + 1}`.padStart(5, "0")}-of-$2$3`);
  const shards = Array.from({ length: count }, (_, at) => nth(at));
  const present = new Set(siblings);
  const missing = shards.find((shard) => !present.has(shard));
  if (missing) throw badInput(`The shard ${missing} is missing.`, `Put all ${count} shards in one folder.`);
  return shards;
}

interface Shard extends Gguf {
  file: string;
}

/** Makes one GGUF of the shards, since Ollama loads no other. `files` maps each one's name to its place, in order. */
export async function joinShards(intake: Intake, files: Map<string, string>): Promise<Staged> {
  const shards: Shard[] = [];
  for (const [label, file] of files) shards.push({ ...(await readGguf(file, label)), file });
  const name = wholeName(basename([...files.keys()][0] ?? ""));
  const names = shards.flatMap(({ header }) => header.tensorInfos.map(({ name }) => name));
  const distinct = new Set(names).size;
  const fits = ({ metadata, header }: Shard, at: number) =>
    header.littleEndian &&
    metadata["split.no"] === at &&
    metadata[COUNT_KEY] === shards.length &&
    Number(metadata["split.tensors.count"]) === distinct &&
    alignmentOf(metadata) === alignmentOf(shards[0]?.metadata ?? {});
  if (!shards.every(fits) || distinct < names.length)
    throw badInput(`The shards of ${name} do not belong together.`, "Download or copy all of them again.");
  const total = shards.reduce((sum, { size }) => sum + size, 0);
  await requireSpace(intake.scratch, total, `joining ${name}`);
  return stageStream(intake, joined(shards), { type: Type.weights, total, text: `Joining ${name}` });
}

/** The first shard's settings, one list of all tensors, and then the data. Bytes are copied: tokens need not be text. */
async function* joined(shards: Shard[]): AsyncGenerator<Buffer> {
  const [first] = shards as [Shard];
  const padding = (length: number) => paddingAfter(length, alignmentOf(first.metadata));
  const dataLength = ({ size, header }: Shard) => Math.max(0, size - Number(header.tensorDataOffset));

  const { start: settings } = await readStart(first.file, first.header.tensorInfoByteRange[0]);
  const tensors = shards.reduce((sum, { header }) => sum + header.tensorInfos.length, 0);
  settings.writeBigUInt64LE(BigInt(tensors), TENSOR_COUNT_AT);
  // After a key come 4 bytes for its type. No shards at all is what llama.cpp's own tool writes.
  settings.writeUInt16LE(0, settings.lastIndexOf(`\0${COUNT_KEY}`) + 1 + COUNT_KEY.length + 4);
  const parts = [settings];
  let base = 0;
  for (const shard of shards) {
    parts.push(await tensorList(shard, base));
    base += dataLength(shard) + padding(dataLength(shard)).length;
  }
  const header = Buffer.concat(parts);
  yield Buffer.concat([header, padding(header.length)]);
  for (const shard of shards) {
    yield* bytesOf(shard.file, Number(shard.header.tensorDataOffset));
    yield padding(dataLength(shard));
  }
}

/** A shard's list of tensors, for data that starts `base` bytes further on. Each entry ends in its offset. */
async function tensorList({ file, header }: Shard, base: number): Promise<Buffer> {
  const [from, to] = header.tensorInfoByteRange;
  const list = (await readStart(file, to)).start.subarray(from);
  let at = 0;
  for (const { shape, offset } of header.tensorInfos) {
    at += 8 + Number(list.readBigUInt64LE(at)) + 4 + 8 * shape.length + 4;
    at = list.writeBigUInt64LE(offset + BigInt(base), at);
  }
  return list;
}
