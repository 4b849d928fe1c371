import { createHash, type Hash } from "node:crypto";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { lendRange } from "./blocks.ts";
import { digestOf, drain, type Meter, readRange, watched } from "./chunks.ts";
import { writeDurably } from "./durable.ts";
import type { Journal } from "./journal.ts";
import { PARTS, partPath } from "./layout.ts";
import { type BundlePart, contentBytes } from "./manifest.ts";
import { noting } from "./problem.ts";
import { sideHashed } from "./side-hash.ts";
import { readChecked, type Stick } from "./stick.ts";
import { compress, contentPerPart } from "./zstd.ts";

/** A file of this machine that goes into the bundle. */
export interface ObjectSource {
  file: string;
  hash: string;
  bytes: number;
  compress: boolean;
  /** What to do if the file does not have its hash. */
  remedy: string;
}

export interface Packer {
  stick: Stick;
  journal: Journal;
  zstd: string;
  partBytes: number;
  meter: Meter;
  /** The hashes of the parts that this run wrote. */
  written: Set<string>;
}

/** Where each file is written before it gets its name. */
export const DRAFT = `${PARTS}/draft`;

export function sliceBytesOf(source: ObjectSource, partBytes: number): number {
  return source.compress ? contentPerPart(partBytes) : partBytes;
}

/** Cuts a file into parts, each compressed alone, so that one can be made again without the others. */
export async function packObject(packer: Packer, source: ObjectSource): Promise<BundlePart[]> {
  const { journal, meter } = packer;
  const finished = journal.finished.get(source.hash);
  const isSameKind = finished?.every(({ unpacked }) => (unpacked !== undefined) === source.compress);
  const intact = new Set<BundlePart>();
  for (const part of (isSameKind && finished) || []) {
    if (await isIntact(packer, part)) intact.add(part);
    meter(intact.has(part) ? contentBytes([part]) : 0);
  }
  if (finished?.length === intact.size) return finished;

  const parts: BundlePart[] = [];
  const sliceBytes = sliceBytesOf(source, packer.partBytes);
  let whole = createHash("sha256");
  for (let start = 0; start < source.bytes; start += sliceBytes) {
    const bytes = Math.min(sliceBytes, source.bytes - start);
    const place = `${source.hash} ${parts.length}`;
    const old = finished?.[parts.length];
    const begun = journal.begun.get(place);
    const kept = old && intact.has(old) ? old : begun && (await isIntact(packer, begun.part)) ? begun.part : undefined;
    if (kept && (kept.unpacked !== undefined) === source.compress && contentBytes([kept]) === bytes) {
      const trial = whole.copy();
      await drain(lendRange(source.file, start, bytes), (chunk) => trial.update(chunk));
      if (kept === old || digestOf(trial) === begun?.upTo) {
        meter(kept === old ? 0 : bytes);
        whole = trial;
        parts.push(kept);
        continue;
      }
    }
    parts.push(await writePart(packer, source, { start, bytes, place }, whole));
  }
  if (digestOf(whole) !== source.hash) throw new AirlabError(`${source.file} is damaged.`, source.remedy);
  return parts;
}

async function writePart(
  { stick, journal, zstd, meter, written }: Packer,
  source: ObjectSource,
  { start, bytes, place }: { start: number; bytes: number; place: string },
  whole: Hash,
): Promise<BundlePart> {
  const read = source.compress ? readRange : lendRange;
  const content = watched(read(source.file, start, bytes), (chunk) => {
    whole.update(chunk);
    meter(chunk.length);
  });
  let stored = 0;
  const packed = watched(
    source.compress ? compress(zstd, content, bytes) : content,
    (chunk) => (stored += chunk.length),
  );
  let own: string | undefined;
  const draft = join(stick.folder, DRAFT);
  // A first part that is stored as it is has the hash of the object so far.
  await writeDurably(draft, source.compress || start > 0 ? sideHashed(packed, bytes, (hash) => (own = hash)) : packed);
  const part = { hash: own ?? digestOf(whole), bytes: stored, ...(source.compress && { unpacked: bytes }) };
  await journal.record({ place, part, upTo: digestOf(whole) });
  // Even with no record of it, a sound part stays as it is.
  if (written.has(part.hash) || (await isIntact({ stick, meter }, part))) return part;
  await rename(draft, join(stick.folder, stick.names.get(partPath(part)) ?? partPath(part)));
  written.add(part.hash);
  return part;
}

async function isIntact({ stick, meter }: Pick<Packer, "stick" | "meter">, part: BundlePart): Promise<boolean> {
  const read = () => drain(readChecked(stick, partPath(part), part, lendRange), () => meter(0)).then(() => true);
  return (await noting([], read)) ?? false;
}
