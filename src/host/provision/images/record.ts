import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import { shortHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import { parseStored } from "../../text/stored-json.ts";
import { blobSchema } from "./blobs.ts";
import { IMAGE_NAMES } from "./names.ts";

const imageSchema = z.object({
  /** The hash of its config, which is also its id in Podman and in Docker's classic store. */
  digest: z.string(),
  configBytes: z.number(),
  tag: z.string(),
  bytes: z.number(),
  /** Lowest first. */
  layers: z.array(blobSchema),
});
export const recordSchema = z.object({
  format: z.literal(1),
  key: z.string(),
  images: z.record(z.enum(IMAGE_NAMES), imageSchema),
  /** The size of all layers, counting a shared one once. */
  bytes: z.number(),
});

export type BuiltImage = z.output<typeof imageSchema>;
/** The images that a lock, a Dockerfile and a policy were built into. The audit holds containers against it. */
export type BuildRecord = z.output<typeof recordSchema>;

export const recordFileOf = (home: Home, key: string): string => join(home.builds, `${shortHash(key)}.json`);

export async function readBuildRecord(home: Home, key: string): Promise<BuildRecord | undefined> {
  const file = recordFileOf(home, key);
  const text = await ifPresent(readText(file));
  return text === undefined ? undefined : parseStored(text, recordSchema, file, "Run `airlab build`.");
}

export async function writeBuildRecord(home: Home, record: BuildRecord): Promise<void> {
  await writeAtomically(recordFileOf(home, record.key), `${JSON.stringify(record, null, 2)}\n`);
}

/** Every record that can be read, the newest first. */
export async function readBuildRecords(home: Home): Promise<BuildRecord[]> {
  const read = async (file: string) => ({
    record: recordSchema.parse(JSON.parse(await readText(file))),
    time: (await stat(file)).mtimeMs,
  });
  const names = (await ifPresent(readdir(home.builds))) ?? [];
  return (await Promise.allSettled(names.map((name) => read(join(home.builds, name)))))
    .flatMap((result) => (result.status === "fulfilled" ? result.value : []))
    .sort((a, b) => b.time - a.time)
    .map(({ record }) => record);
}
