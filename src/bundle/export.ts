import { createHash } from "node:crypto";
import { AirlabError, badInput } from "../error.ts";
import type { BuildRecord } from "../image/record.ts";
import type { Job } from "../job.ts";
import { digestOf, readRange, watched } from "./chunks.ts";
import { imageBlobs } from "./gather.ts";
import { blobsOf } from "./manifest.ts";
import { writeOciArchive } from "./oci.ts";
import { inspectBundle } from "./open.ts";
import { Refusal } from "./problem.ts";
import { findZstd } from "./programs.ts";
import { readObject } from "./read-object.ts";
import type { TrustedKey } from "./trust.ts";

export async function exportBuild(job: Job, build: BuildRecord, file: string): Promise<BuildRecord> {
  const sources = await imageBlobs(job.home, build);
  async function* open(hash: string): AsyncGenerator<Buffer> {
    for (const source of sources.filter((each) => each.hash === hash)) {
      const whole = createHash("sha256");
      yield* watched(readRange(source.file, 0, source.bytes), (chunk) => whole.update(chunk));
      if (digestOf(whole) !== hash) throw new AirlabError(`${source.file} is damaged.`, source.remedy);
    }
  }
  await writeOciArchive(job, build, open, file);
  return build;
}

export async function exportBundle(
  job: Job,
  folder: string,
  keys: TrustedKey[] | undefined,
  file: string,
): Promise<BuildRecord> {
  const { stick, problems, manifest, signature } = await inspectBundle(folder, keys);
  if (problems.some(({ kind }) => kind !== "unexpected") || !manifest) throw new Refusal(problems);
  if (signature.state !== "trusted")
    job.progress({ type: "notice", text: "Who made this bundle has not been checked." });
  if (blobsOf(manifest.build).some(({ hash }) => !manifest.objects[hash]?.parts)) {
    throw badInput(`${folder} is an update, and lacks layers of its images.`, "Export from a full bundle.");
  }
  const zstd = await findZstd();
  if (!zstd)
    throw new AirlabError("zstd is not installed, or not on PATH.", "Install zstd, or use the installed airlab.");
  const open = (hash: string) => readObject(stick, { hash, parts: manifest.objects[hash]?.parts ?? [] }, zstd);
  await writeOciArchive(job, manifest.build, open, file);
  return manifest.build;
}
