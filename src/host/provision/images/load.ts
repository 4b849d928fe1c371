import { Readable } from "node:stream";
import { AirlabError } from "../../../shared/error.ts";
import { splitHash } from "../../../shared/system/hash.ts";
import type { Job } from "../../job.ts";
import { type Engine, ifFound } from "../../lab/engine/engine.ts";
import { readRecords } from "../../lab/engine/records.ts";
import { type TarEntry, tarBlocks } from "../../system/tar-blocks.ts";
import { idsOf, manifestOf } from "./manifests.ts";
import { IMAGE_NAMES, repositoryOf } from "./names.ts";
import type { BuildRecord, BuiltImage } from "./record.ts";

export type OpenBlob = (hash: string) => Promise<Readable>;

/**
 * Gives the engine the images that it lacks, and tags them, `latest` too for Compose without an env file.
 * `open` is not asked for layers that the engine has already.
 */
export async function loadImages(job: Job, engine: Engine, record: BuildRecord, open: OpenBlob): Promise<void> {
  for (const name of IMAGE_NAMES) {
    const image = record.images[name];
    if ((await idInEngine(engine, image)) === undefined) {
      job.progress({ type: "step", text: `Loading ${name} into the engine` });
      await load(job, engine, image, open);
    }
    await engine.docker.getImage(image.tag).tag({ repo: repositoryOf(name), tag: "latest" });
  }
}

/** The engine's id for the image, if its tag there names this very image. */
export async function idInEngine(engine: Engine, image: BuiltImage): Promise<string | undefined> {
  const found = await ifFound(engine.docker.getImage(image.tag).inspect());
  return idsOf(image).find((id) => id === found?.Id);
}

export async function load({ signal }: Job, engine: Engine, image: BuiltImage, open: OpenBlob): Promise<void> {
  // containerd takes each file for what it holds, so an empty one cannot stand for a layer there.
  const present = engine.hasContainerdStore ? 0 : await layersPresent(engine, image);
  const file = (path: string, size: number, content: TarEntry["content"]): TarEntry => ({
    path,
    type: "File",
    mode: 0o644,
    size,
    content,
  });
  const { nameOf, texts } = engine.hasContainerdStore ? ociLayout(image) : dockerLayout(image);
  async function* entries(): AsyncGenerator<TarEntry> {
    for (const [path, text] of Object.entries(texts)) yield file(path, text.length, [Buffer.from(text)]);
    yield file(nameOf(image.digest, "json"), image.configBytes, await open(image.digest));
    for (const [index, { hash, bytes }] of image.layers.entries()) {
      // Engines want a file for every layer, but do not read one that they have.
      yield index < present ? file(nameOf(hash, "tar"), 0, []) : file(nameOf(hash, "tar"), bytes, await open(hash));
    }
  }

  const broken = new AbortController();
  const archive = Readable.from(tarBlocks(entries()), { objectMode: false }).on("error", (error) =>
    broken.abort(error),
  );
  const abortSignal = AbortSignal.any([signal, broken.signal]);
  try {
    const failure = await readRecords(await engine.docker.loadImage(archive, { quiet: true, abortSignal }));
    if (failure === undefined && (await idInEngine(engine, image))) return;
    throw new AirlabError(
      `The engine did not load ${image.tag}:\n${failure ?? "  It has another image by that name."}`,
      "Run `airlab doctor`.",
    );
  } catch (error) {
    throw abortSignal.aborted ? abortSignal.reason : error;
  }
}

/** What an archive calls a blob, and the files that describe the image. */
interface Layout {
  nameOf(hash: string, ending: string): string;
  texts: Record<string, string>;
}

function dockerLayout({ digest, tag, layers }: BuiltImage): Layout {
  const nameOf = (hash: string, ending: string) => `${splitHash(hash).hex}.${ending}`;
  const entry = {
    Config: nameOf(digest, "json"),
    RepoTags: [tag],
    Layers: layers.map(({ hash }) => nameOf(hash, "tar")),
  };
  return { nameOf, texts: { "manifest.json": JSON.stringify([entry]) } };
}

/** It brings its own manifest, so the image's id is known beforehand, whatever else the store holds. */
function ociLayout(image: BuiltImage): Layout {
  const nameOf = (hash: string) => `blobs/sha256/${splitHash(hash).hex}`;
  const { text, descriptor } = manifestOf(image, "oci");
  const manifests = [{ ...descriptor, annotations: { "io.containerd.image.name": image.tag } }];
  const texts = {
    "oci-layout": JSON.stringify({ imageLayoutVersion: "1.0.0" }),
    "index.json": JSON.stringify({ schemaVersion: 2, manifests }),
    [nameOf(descriptor.digest)]: text,
  };
  return { nameOf, texts };
}

/** How many of the image's lowest layers the engine has, in another of airlab's images. */
async function layersPresent({ docker }: Engine, { layers }: BuiltImage): Promise<number> {
  const isOwn = (tag: string) => IMAGE_NAMES.some((name) => tag.startsWith(`${repositoryOf(name)}:`));
  const own = (await docker.listImages()).filter(({ RepoTags }) => RepoTags?.some(isOwn));
  let most = 0;
  for (const { Id } of own) {
    const other = await ifFound(docker.getImage(Id).inspect());
    if (!other) continue;
    const differsAt = layers.findIndex(({ hash }, index) => other.RootFS.Layers?.[index] !== hash);
    most = Math.max(most, differsAt < 0 ? layers.length : differsAt);
  }
  return most;
}
