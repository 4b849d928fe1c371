import { stat } from "node:fs/promises";
import { AirlabError } from "../../../shared/error.ts";
import { ifPresent } from "../../../shared/system/files.ts";
import { hashFile } from "../../../shared/system/hash.ts";
import type { BuildRecord } from "../../provision/images/record.ts";
import type { LabFile } from "./layout.ts";
import type { Manifest } from "./manifest.ts";
import type { ObjectSource } from "./pack-object.ts";

export interface BundledFile extends ObjectSource {
  /** Its path in the manifest. */
  path: string;
  executable?: boolean;
}

/** What goes into a bundle, wherever it was gathered from. */
export interface Contents {
  lab: Record<LabFile, string>;
  build: BuildRecord;
  /** The images' configurations and layers. */
  blobs: ObjectSource[];
  files: BundledFile[];
  sbom: string;
  audit: Manifest["audit"];
  /** The audit's report, by file name. */
  report: Record<string, string>;
  platform: Manifest["platform"];
  needsAvx2: boolean;
  memoryBytes: number;
  /** The name of the folder that the private engine is installed in. */
  engine: string;
  zstd: string;
}

/** Compressing a smaller file saves less than a cluster of the stick. */
const COMPRESS_FROM_BYTES = 16_384;

/** Describes a file. Without `hash`, it is read to find that. */
export async function sourceOf(
  file: string,
  { hash, compress, remedy }: { hash?: string; compress: boolean; remedy: string },
): Promise<ObjectSource> {
  const bytes = (await ifPresent(stat(file)))?.size;
  if (bytes === undefined) throw new AirlabError(`${file} is missing.`, remedy);
  return {
    file,
    bytes,
    remedy,
    hash: hash ?? (await hashFile(file)),
    compress: compress && bytes >= COMPRESS_FROM_BYTES,
  };
}
