import { hashOf } from "../../../shared/system/hash.ts";
import type { BuiltImage } from "./record.ts";

const MEDIA_TYPES = {
  oci: {
    manifest: "application/vnd.oci.image.manifest.v1+json",
    config: "application/vnd.oci.image.config.v1+json",
    layer: "application/vnd.oci.image.layer.v1.tar",
  },
  docker: {
    manifest: "application/vnd.docker.distribution.manifest.v2+json",
    config: "application/vnd.docker.container.image.v1+json",
    layer: "application/vnd.docker.image.rootfs.diff.tar",
  },
};

/** The image's manifest. The `docker` one is, to the byte, what containerd writes for an archive that brings none. */
export function manifestOf({ digest, configBytes, layers }: BuiltImage, kind: keyof typeof MEDIA_TYPES) {
  const { manifest: mediaType, config, layer } = MEDIA_TYPES[kind];
  const text = JSON.stringify({
    schemaVersion: 2,
    mediaType,
    config: { mediaType: config, digest, size: configBytes },
    layers: layers.map(({ hash, bytes }) => ({ mediaType: layer, digest: hash, size: bytes })),
  });
  return { text, descriptor: { mediaType, digest: hashOf(text), size: text.length } };
}

/**
 * The ids that an engine may give this very image: the hash of its config or, in Docker's containerd store, of a
 * manifest. Each covers the config and every layer.
 */
export function idsOf(image: BuiltImage): string[] {
  return [image.digest, ...(["oci", "docker"] as const).map((kind) => manifestOf(image, kind).descriptor.digest)];
}
