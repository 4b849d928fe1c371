import { createHash } from "node:crypto";
import { AirlabError } from "../../../shared/error.ts";
import type { Job } from "../../job.ts";
import type { BuildRecord } from "../../provision/images/record.ts";
import { digestOf, readRange, watched } from "./chunks.ts";
import { imageBlobs } from "./gather.ts";
import { openBundleImages } from "./images.ts";
import { writeOciArchive } from "./oci.ts";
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
  const { build, open } = await openBundleImages(job, folder, keys);
  await writeOciArchive(job, build, open, file);
  return build;
}
