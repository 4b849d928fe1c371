import { createHash } from "node:crypto";
import { chmod, mkdir, rename, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { ifPresent } from "../../../shared/system/files.ts";
import { lendRange } from "../bundle/blocks.ts";
import { digestOf, drain, type Meter, watched } from "../bundle/chunks.ts";
import { writeDurably } from "../bundle/durable.ts";
import type { BundlePart } from "../bundle/manifest.ts";
import { readObject } from "../bundle/read-object.ts";
import type { Stick } from "../bundle/stick.ts";

export const PARTIAL = ".partial";

export interface Wanted {
  target: string;
  hash: string;
  bytes: number;
  mode: number;
}

export interface FileSupply {
  stick: Stick;
  zstd: string;
  /** Absent when the bundle is an update that does not carry the file. */
  parts?: BundlePart[];
  /** Files of this machine that should have the same content. */
  copies: string[];
}

export async function sizeOf(file: string): Promise<number | undefined> {
  return (await ifPresent(stat(file)))?.size;
}

/**
 * Makes sure of one file, which gets its name only once it is whole and checked. A file that is right already stays,
 * and so do the finished parts of one that was cut short. Returns undefined if no origin has the content.
 */
export async function placeFile(
  wanted: Wanted,
  origin: FileSupply,
  meter: Meter,
): Promise<"kept" | "written" | undefined> {
  const { target, bytes, mode } = wanted;
  if (await holds(target, wanted, meter)) {
    if (((await stat(target)).mode & 0o777) !== mode) await chmod(target, mode);
    meter(bytes);
    return "kept";
  }
  await mkdir(dirname(target), { recursive: true });
  const draft = `${target}${PARTIAL}`;
  if (origin.parts) await fromParts(draft, wanted, { ...origin, parts: origin.parts }, meter);
  else if (!(await fromCopies(draft, wanted, origin.copies, meter))) return undefined;
  await chmod(draft, mode | 0o200);
  await rename(draft, target);
  await chmod(target, mode);
  return "written";
}

async function holds(file: string, { hash, bytes }: Wanted, meter: Meter): Promise<boolean> {
  if ((await sizeOf(file)) !== bytes) return false;
  const whole = createHash("sha256");
  await drain(lendRange(file, 0, bytes), (chunk) => {
    whole.update(chunk);
    meter(chunk.length);
  });
  meter(-bytes);
  return digestOf(whole) === hash;
}

async function fromParts(draft: string, { hash }: Wanted, origin: Required<FileSupply>, meter: Meter): Promise<void> {
  const present = (await sizeOf(draft)) ?? 0;
  const parts = [...origin.parts];
  let whole = createHash("sha256");
  let offset = 0;
  // A part that is stored as it is can be recognised in the draft by its own hash.
  for (const part of origin.parts) {
    if (part.unpacked !== undefined || offset + part.bytes > present) break;
    const [own, trial] = [createHash("sha256"), whole.copy()];
    await drain(lendRange(draft, offset, part.bytes), (chunk) => {
      for (const each of [own, trial]) each.update(chunk);
      meter(0);
    });
    if (digestOf(own) !== part.hash) break;
    whole = trial;
    offset += part.bytes;
    parts.shift();
    meter(part.bytes);
  }
  const content = readObject(origin.stick, { hash, parts }, origin.zstd, { whole, mayLend: true });
  await writeDurably(
    draft,
    watched(content, (chunk) => meter(chunk.length)),
    offset,
  );
}

async function fromCopies(draft: string, { hash, bytes }: Wanted, copies: string[], meter: Meter): Promise<boolean> {
  for (const copy of copies) {
    if ((await sizeOf(copy)) !== bytes) continue;
    const whole = createHash("sha256");
    await writeDurably(
      draft,
      watched(lendRange(copy, 0, bytes), (chunk) => whole.update(chunk)),
    );
    if (digestOf(whole) !== hash) continue;
    meter(bytes);
    return true;
  }
  return false;
}
