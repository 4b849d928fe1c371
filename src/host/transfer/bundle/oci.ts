import { rename, rm } from "node:fs/promises";
import { splitHash } from "../../../shared/system/hash.ts";
import type { Job } from "../../job.ts";
import { manifestOf } from "../../provision/images/manifests.ts";
import { IMAGE_NAMES } from "../../provision/images/names.ts";
import type { BuildRecord, BuiltImage } from "../../provision/images/record.ts";
import { type TarEntry, tarBlocks } from "../../system/tar-blocks.ts";
import { startMeter, watched } from "./chunks.ts";
import { writeDurably } from "./durable.ts";
import { blobsOf } from "./manifest.ts";

const INDEX = "application/vnd.oci.image.index.v1+json";
const pathOf = (hash: string): string => `blobs/sha256/${splitHash(hash).hex}`;

/** What a registry knows the image by. The image's own `digest` is that of its configuration. */
export function manifestDigest(image: BuiltImage): string {
  return manifestOf(image, "oci").descriptor.digest;
}

/** Writes the images as an OCI archive, with the manifest.json that older Docker needs. `open` must check each blob. */
export async function writeOciArchive(
  job: Job,
  build: BuildRecord,
  open: (hash: string) => AsyncIterable<Buffer>,
  file: string,
): Promise<void> {
  const images = IMAGE_NAMES.map((name) => {
    const { digest, layers, tag } = build.images[name];
    const { text, descriptor } = manifestOf(build.images[name], "oci");
    const annotations = { "io.containerd.image.name": tag, "org.opencontainers.image.ref.name": tag };
    return {
      text,
      descriptor: { ...descriptor, annotations },
      forDocker: { Config: pathOf(digest), RepoTags: [tag], Layers: layers.map(({ hash }) => pathOf(hash)) },
    };
  });
  const index = { schemaVersion: 2, mediaType: INDEX, manifests: images.map((i) => i.descriptor) };
  const texts = {
    "oci-layout": JSON.stringify({ imageLayoutVersion: "1.0.0" }),
    "index.json": JSON.stringify(index),
    "manifest.json": JSON.stringify(images.map(({ forDocker }) => forDocker)),
    ...Object.fromEntries(images.map(({ text, descriptor }) => [pathOf(descriptor.digest), text])),
  };
  const blobs = new Map(blobsOf(build).map(({ hash, bytes }) => [hash, bytes]));
  async function* entries(): AsyncGenerator<TarEntry> {
    for (const [path, text] of Object.entries(texts)) {
      yield { path, type: "File", mode: 0o644, size: text.length, content: [Buffer.from(text)] };
    }
    for (const [hash, size] of blobs)
      yield { path: pathOf(hash), type: "File", mode: 0o644, size, content: open(hash) };
  }

  const meter = startMeter(job, "Exporting the images", build.bytes);
  const draft = `${file}.partial`;
  try {
    // In a workspace, it could be a link that the lab made.
    await rm(draft, { force: true });
    await writeDurably(
      draft,
      watched(tarBlocks(entries()), (chunk) => meter(chunk.length)),
    );
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
