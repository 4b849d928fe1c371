import * as z from "zod";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import { IMAGE_NAMES } from "../../provision/images/names.ts";
import type { BuildRecord } from "../../provision/images/record.ts";
import { PLATFORM_NAMES } from "../../provision/packages/platform.ts";
import { parseStored } from "../../text/stored-json.ts";
import { LAB_FILES } from "./layout.ts";

/** FAT32 holds no larger file. */
export const MAX_PART_BYTES = 2 ** 32 - 1;

const sha256 = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const count = z.number().int().nonnegative();
export const versionSchema = z.string().regex(/^[0-9a-f]{12}$/);

/** The first folder of a file's path says where it is installed. */
const PLACES = /^((airlab|runtime|engine|models\/manifests)\/.+|models\/blobs\/[^/]+|store\/sha(256|512)\/[0-9a-f]+)$/;
const pathSchema = z
  .string()
  .max(1000)
  .refine((path) => !/[\\\p{Cc}]/u.test(path) && path.split("/").every((name) => !/^\.{0,2}$/.test(name)), {
    error: ({ input }) => `the path ${input} could lead outside the installation`,
  })
  .regex(PLACES, { error: ({ input }) => `the path ${input} is outside the folders that a bundle may write` });

export const partSchema = z.object({
  hash: sha256,
  bytes: count.max(MAX_PART_BYTES),
  /** Its size once decompressed. Without this, it is stored as it is. */
  unpacked: count.optional(),
});
export type BundlePart = z.output<typeof partSchema>;

export function contentBytes(parts: BundlePart[]): number {
  return parts.reduce((sum, { bytes, unpacked }) => sum + (unpacked ?? bytes), 0);
}

const objectSchema = z
  .object({ bytes: count, parts: z.array(partSchema).optional() })
  .refine(({ bytes, parts }) => !parts || contentBytes(parts) === bytes, "its parts do not add up to its size");

const imageSchema = z.looseObject({
  digest: sha256,
  configBytes: count,
  tag: z.string().regex(/^localhost\/airlab\/\w+:\w+$/),
  bytes: count,
  layers: z.array(z.object({ hash: sha256, bytes: count })),
});

const manifestSchema = z
  .object({
    format: z.literal(1),
    /** Stands for what gets installed, however it is packed. */
    version: versionSchema,
    platform: z.enum(PLATFORM_NAMES),
    needsAvx2: z.boolean(),
    /** The verdict on these images where they were built. */
    audit: z.enum(["air-gapped", "leaking", "inconclusive", "none"]),
    /** In an update: the version that has the objects which come without parts. */
    since: versionSchema.optional(),
    /** The part size and the compressor's settings. Parts made in the same way can be kept. */
    packing: z.string(),
    /** What the most demanding model needs. */
    memoryBytes: count,
    /** The name of the folder that the private engine is installed in. */
    engine: versionSchema,
    lab: z.record(z.enum(LAB_FILES), sha256),
    build: z.looseObject({
      format: z.literal(1),
      key: sha256,
      bytes: count,
      images: z.record(z.enum(IMAGE_NAMES), imageSchema),
    }),
    files: z.array(z.object({ path: pathSchema, hash: sha256, executable: z.literal(true).optional() })),
    objects: z.record(sha256, objectSchema),
  })
  .superRefine(({ files, build, objects }, context) => {
    const complain = (field: string, message: string) => context.addIssue({ code: "custom", path: [field], message });
    for (const { path, hash } of files) if (!objects[hash]) complain("files", `${path} has no object`);
    for (const { hash, bytes } of blobsOf(build)) {
      if (objects[hash]?.bytes !== bytes) complain("build", `${hash} has no object of its size`);
    }
    if (new Set(files.map(({ path }) => path)).size < files.length) complain("files", "a path comes twice");
  });

export type Manifest = z.output<typeof manifestSchema>;
export type FileEntry = Manifest["files"][number];

export function parseManifest(text: string, file: string, remedy = "Make the bundle again."): Manifest {
  return parseStored(text, manifestSchema, file, remedy);
}

export function versionOf({ lab, build, files }: Pick<Manifest, "lab" | "build" | "files">): string {
  const digests = IMAGE_NAMES.map((name) => build.images[name].digest);
  return shortHash(hashOf(JSON.stringify([LAB_FILES.map((name) => lab[name]), digests, files])));
}

export interface ImageBlob {
  hash: string;
  bytes: number;
  title: string;
  /** For a layer: it and those below it. An engine has a layer only if it has this whole chain. */
  chain?: string;
}

/** The configuration and the layers of each image. A shared layer comes once for each. */
export function blobsOf({ images }: Pick<BuildRecord, "images">): ImageBlob[] {
  return IMAGE_NAMES.flatMap((name) => {
    const { digest, configBytes, layers } = images[name];
    const hashes = layers.map(({ hash }) => hash);
    return [
      { hash: digest, bytes: configBytes, title: `the configuration of the ${name} image` },
      ...layers.map((layer, index) => ({
        ...layer,
        title: `layer ${index + 1} of the ${name} image`,
        chain: hashes.slice(0, index + 1).join(),
      })),
    ];
  });
}

/** Each part that the bundle carries, once. */
export function partsOf({ objects }: Pick<Manifest, "objects">): BundlePart[] {
  const all = Object.values(objects).flatMap(({ parts = [] }) => parts);
  return [...new Map(all.map((part) => [part.hash, part])).values()];
}

/** What to tell anyone who handles a bundle of a lab that did not pass. */
export function auditWarning(audit: Manifest["audit"]): string[] {
  if (audit === "air-gapped") return [];
  const cause = audit === "none" ? "had no audit" : `were found ${audit} by their audit`;
  return [`NOT AUDITED AS AIR-GAPPED: these images ${cause} where they were built.`];
}
