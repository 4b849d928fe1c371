import { badInput } from "../../../shared/error.ts";
import type { Job } from "../../job.ts";
import type { BuildRecord } from "../../provision/images/record.ts";
import { blobsOf } from "./manifest.ts";
import { inspectBundle } from "./open.ts";
import { Refusal } from "./problem.ts";
import { requireZstd } from "./programs.ts";
import { readObject } from "./read-object.ts";
import type { TrustedKey } from "./trust.ts";

/** The images of a full bundle. Each blob is checked as it is read. */
export async function openBundleImages(
  job: Job,
  folder: string,
  keys: TrustedKey[] | undefined,
): Promise<{ build: BuildRecord; open(hash: string): AsyncGenerator<Buffer> }> {
  const { stick, problems, manifest, signature } = await inspectBundle(folder, keys);
  if (problems.some(({ kind }) => kind !== "unexpected") || !manifest) throw new Refusal(problems);
  if (signature.state !== "trusted")
    job.progress({ type: "notice", text: "Who made this bundle has not been checked." });
  if (blobsOf(manifest.build).some(({ hash }) => !manifest.objects[hash]?.parts)) {
    throw badInput(`${folder} is an update, and lacks layers of its images.`, "Name a full bundle.");
  }
  const zstd = await requireZstd();
  return {
    build: manifest.build,
    open: (hash) => readObject(stick, { hash, parts: manifest.objects[hash]?.parts ?? [] }, zstd),
  };
}
