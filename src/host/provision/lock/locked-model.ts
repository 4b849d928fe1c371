import * as z from "zod";
import { blobPath, manifestPath } from "../../../shared/model/store-paths.ts";
import { NAME_PATTERN } from "../lab-file/model-name.ts";

export const sha256Schema = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const content = { hash: sha256Schema, bytes: z.number().int().nonnegative() };

export const lockedModelSchema = z.object({
  name: z.string().regex(NAME_PATTERN),
  from: z.enum(["registry", "hub", "local"]),
  /** An Ollama name, a Hugging Face repository, or the last part of a path. Never a host or a whole path. */
  source: z.string(),
  /** The hub's commit. */
  revision: z
    .string()
    .regex(/^[0-9a-f]{40}$/)
    .optional(),
  quantize: z.string().optional(),
  /** The chat format that was asked for, or "file". */
  template: z.string().optional(),
  manifest: z.object(content),
  /** The configuration, then the layers. `type` is the media type. */
  blobs: z.array(z.object({ type: z.string(), ...content })).min(2),
});

export type LockedModel = z.output<typeof lockedModelSchema>;
export type ModelBlob = LockedModel["blobs"][number];

export interface ModelFile {
  /** Relative to `home.models`. */
  path: string;
  hash: string;
  bytes: number;
}

/** Every file of a lock's models, once. Manifests come last, since a model exists as soon as its manifest does. */
export function modelFiles({ models = [] }: { models?: LockedModel[] }): ModelFile[] {
  const files = [
    ...models.flatMap(({ blobs }) => blobs.map(({ hash, bytes }) => ({ path: blobPath(hash), hash, bytes }))),
    ...models.map(({ name, manifest }) => ({ path: manifestPath(name), ...manifest })),
  ];
  return [...new Map(files.map((file) => [file.path, file])).values()];
}
