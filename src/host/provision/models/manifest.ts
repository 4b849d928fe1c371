import * as z from "zod";
import { badInput } from "../../../shared/error.ts";
import { OWN_TEMPLATE_TYPE } from "../../../shared/model/own-template.ts";
import { type ModelBlob, sha256Schema } from "../lock/locked-model.ts";

export const MANIFEST_TYPE = "application/vnd.docker.distribution.manifest.v2+json";

/** The media types of the blobs that airlab reads or writes. */
export const Type = {
  config: "application/vnd.docker.container.image.v1+json",
  weights: "application/vnd.ollama.image.model",
  projector: "application/vnd.ollama.image.projector",
  template: "application/vnd.ollama.image.template",
  params: "application/vnd.ollama.image.params",
  licence: "application/vnd.ollama.image.license",
  ownTemplate: OWN_TEMPLATE_TYPE,
} as const;

const layer = z.object({ mediaType: z.string(), digest: sha256Schema, size: z.number().int().nonnegative() });
const manifestSchema = z.object({ config: layer, layers: z.array(layer).nullable() });

/** The blobs that a manifest lists, the configuration first. */
export function parseManifest(text: string, what: string): ModelBlob[] {
  try {
    const { config, layers } = manifestSchema.parse(JSON.parse(text));
    return [config, ...(layers ?? [])].map(({ mediaType, digest, size }) => ({
      type: mediaType,
      hash: digest,
      bytes: size,
    }));
  } catch {
    throw badInput(`The manifest of ${what} is damaged, or is not an Ollama model's.`, "Get the model again.");
  }
}

/** Always the same text for the same blobs, so that the lock alone can restore it. It drops Ollama's `from` paths. */
export function formatManifest(blobs: ModelBlob[]): string {
  const [config, ...layers] = blobs.map(({ type, hash, bytes }) => ({ mediaType: type, digest: hash, size: bytes }));
  return JSON.stringify({ schemaVersion: 2, mediaType: MANIFEST_TYPE, config, layers });
}

/** A cloud model's manifest has no weights: Ollama would send its prompts away. */
export function requireWeights(blobs: ModelBlob[], what: string): void {
  if (blobs.some(({ type }) => type === Type.weights)) return;
  throw badInput(
    `${what} has no GGUF weights: it is a cloud model, or one for another platform.`,
    "Choose a model that runs locally, such as qwen3-coder:30b.",
  );
}

export const totalBytes = (files: { bytes: number }[]): number => files.reduce((sum, { bytes }) => sum + bytes, 0);
