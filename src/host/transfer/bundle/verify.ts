import type { Job } from "../../job.ts";
import { drain, startMeter } from "./chunks.ts";
import { PARTS, partPath } from "./layout.ts";
import type { Manifest } from "./manifest.ts";
import { inspectBundle, type Signature } from "./open.ts";
import { noting, type Problem } from "./problem.ts";
import { readObject } from "./read-object.ts";
import { locate, readChecked } from "./stick.ts";
import type { TrustedKey } from "./trust.ts";

export interface Verification extends Partial<Pick<Manifest, "version" | "since" | "audit">> {
  ok: boolean;
  problems: Problem[];
  signature: Signature;
  checksum?: string;
  packed?: string;
  files: number;
}

/** Reads every byte of a bundle, and runs nothing from it. With `zstd`, it also unpacks each part. */
export async function verifyBundle(
  job: Job,
  folder: string,
  { keys, zstd }: { keys?: TrustedKey[]; zstd?: string },
): Promise<Verification> {
  const { stick, problems, sums, manifest, signature, checksum, packed } = await inspectBundle(folder, keys);
  const canUnpack = zstd !== undefined && problems.length === 0;
  const objects = Object.entries((canUnpack && manifest?.objects) || {}).flatMap(([hash, { bytes, parts }]) =>
    parts ? [{ hash, bytes, parts }] : [],
  );
  const unread = new Map([...sums].filter(([path]) => path.startsWith(`${PARTS}/`)));

  if (objects.length > 0) {
    const total = objects.reduce((sum, { bytes }) => sum + bytes, 0);
    const meter = startMeter(job, "Unpacking and checking the parts", total);
    for (const object of objects) {
      await noting(problems, async () => {
        await drain(readObject(stick, object, zstd ?? "", { checksParts: true, mayLend: true }), (chunk) =>
          meter(chunk.length),
        );
        for (const part of object.parts) unread.delete(partPath(part));
      });
    }
  }
  // Unpacking stops at an object's first bad part, and every one must be named.
  let total = 0;
  for (const path of unread.keys()) total += (await noting(problems, () => locate(stick, path)))?.bytes ?? 0;
  const meter = unread.size > 0 ? startMeter(job, "Checking the parts", total) : undefined;
  for (const [path, hash] of unread) {
    await noting(problems, () => drain(readChecked(stick, path, { hash }), (chunk) => meter?.(chunk.length)));
  }
  const { version, since, audit } = manifest ?? {};
  const ok = problems.length === 0 && manifest !== undefined;
  return { ok, problems, signature, checksum, version, since, audit, packed, files: sums.size };
}
