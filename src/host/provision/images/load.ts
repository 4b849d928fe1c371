import { Readable } from "node:stream";
import { AirlabError } from "../../../shared/error.ts";
import { splitHash } from "../../../shared/system/hash.ts";
import type { Job } from "../../job.ts";
import { type Engine, ifFound } from "../../lab/engine/engine.ts";
import { readRecords } from "../../lab/engine/records.ts";
import { type TarEntry, tarBlocks } from "../../system/tar-blocks.ts";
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
export async function idInEngine(engine: Engine, { tag, digest, layers }: BuiltImage): Promise<string | undefined> {
  const found = await ifFound(engine.docker.getImage(tag).inspect());
  // Docker's containerd store, which has descriptors, names an image by a manifest of its own making.
  const hasSameLayers =
    found && "Descriptor" in found && found.RootFS.Layers?.join() === layers.map(({ hash }) => hash).join();
  return found?.Id === digest || hasSameLayers ? found?.Id : undefined;
}

export async function load({ signal }: Job, engine: Engine, image: BuiltImage, open: OpenBlob): Promise<void> {
  const present = await layersPresent(engine, image);
  const nameOf = (hash: string, ending: string) => `${splitHash(hash).hex}.${ending}`;
  const file = (path: string, size: number, content: TarEntry["content"]): TarEntry => ({
    path,
    type: "File",
    mode: 0o644,
    size,
    content,
  });
  const layerNames = image.layers.map(({ hash }) => nameOf(hash, "tar"));
  const manifest = Buffer.from(
    JSON.stringify([{ Config: nameOf(image.digest, "json"), RepoTags: [image.tag], Layers: layerNames }]),
  );
  async function* entries(): AsyncGenerator<TarEntry> {
    yield file("manifest.json", manifest.length, [manifest]);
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

/** How many of the image's lowest layers the engine has, in another of airlab's images. */
async function layersPresent({ docker }: Engine, { layers }: BuiltImage): Promise<number> {
  const isOwn = (tag: string) => IMAGE_NAMES.some((name) => tag.startsWith(`${repositoryOf(name)}:`));
  const own = (await docker.listImages()).filter(({ RepoTags }) => RepoTags?.some(isOwn));
  let most = 0;
  for (const { Id } of own) {
    const other = await ifFound(docker.getImage(Id).inspect());
    if (!other || "Descriptor" in other) continue;
    const differsAt = layers.findIndex(({ hash }, index) => other.RootFS.Layers?.[index] !== hash);
    most = Math.max(most, differsAt < 0 ? layers.length : differsAt);
  }
  return most;
}
