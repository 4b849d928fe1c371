import { createReadStream } from "node:fs";
import { rm } from "node:fs/promises";
import type { Readable } from "node:stream";
import { AirlabError } from "../../../shared/error.ts";
import { hashFile, shortHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Engine } from "../../lab/engine/engine.ts";
import { exclusively } from "../../system/mutex.ts";
import { requireSpace } from "../../system/space.ts";
import { FIXED_TIME } from "../../system/tar-blocks.ts";
import { tarStream } from "../../system/tar-stream.ts";
import { PLATFORMS, type Platform } from "../packages/platform.ts";
import { blobPath, type StoredBlob, writeBlob } from "./blobs.ts";
import { stageArchitecture } from "./build-stage.ts";
import { type BuiltLayerRecipe, exportLayer, rememberedLayer } from "./layer.ts";
import { load, loadImages } from "./load.ts";
import { IMAGE_NAMES, type ImageName, repositoryOf } from "./names.ts";
import type { BuildPlan } from "./plan.ts";
import { type ImageRecipe, recipeOf } from "./recipe.ts";
import { type BuildRecord, type BuiltImage, writeBuildRecord } from "./record.ts";
import { StageBuilder } from "./stage-builder.ts";
import type { Stage } from "./stages.ts";

/** What a build from nothing needs under the home: the layers, and a private engine's stages and images. */
const FULL_BUILD_BYTES = { layers: 2e9, privateEngine: 4e9 };

/** Makes the three images from the store alone, loads them into the engine, and records them. */
export function buildImages(job: Job, engine: Engine, plan: BuildPlan, { cache = true } = {}): Promise<BuildRecord> {
  return exclusively(job, "build", async () => {
    const record = await assembleImages(job, engine, plan, cache);
    await loadImages(job, engine, record, (hash) => openBlob(job.home, hash));
    await writeBuildRecord(job.home, record);
    return record;
  });
}

/** The images as blobs under the home. The same plan gives the same bytes. */
export async function assembleImages(job: Job, engine: Engine, plan: BuildPlan, cache: boolean): Promise<BuildRecord> {
  const recipes = IMAGE_NAMES.map((name) => [name, recipeOf(plan.targets[name])] as const);
  // The workbench has the slowest stages, so it goes first.
  const wanted = recipes.toReversed().flatMap(([, { layers }]) => layers.filter((layer) => "stage" in layer));
  const built = await buildLayers(
    job,
    engine,
    plan.platform,
    [...new Map(wanted.map((layer) => [layer.key, layer])).values()],
    cache,
  );

  const images = {} as BuildRecord["images"];
  for (const [name, recipe] of recipes) {
    const layers: StoredBlob[] = [];
    for (const layer of recipe.layers) {
      layers.push(
        "files" in layer ? await writeBlob(job.home, tarStream(layer.files)) : (built.get(layer.key) as StoredBlob),
      );
    }
    images[name] = await describeImage(job.home, PLATFORMS[plan.platform].debian, name, recipe, layers);
  }
  const distinct = new Map(
    Object.values(images).flatMap(({ layers }) => layers.map((layer) => [layer.hash, layer] as const)),
  );
  return { format: 1, key: plan.key, images, bytes: totalBytes([...distinct.values()]) };
}

/** Each layer by its key. The first failure stops the rest, and is the one reported. */
async function buildLayers(
  job: Job,
  engine: Engine,
  platform: Platform,
  recipes: BuiltLayerRecipe[],
  cache: boolean,
): Promise<Map<string, StoredBlob>> {
  const layers = new Map<string, StoredBlob>();
  for (const recipe of cache ? recipes : []) {
    const layer = await rememberedLayer(job.home, recipe);
    if (layer) layers.set(recipe.key, layer);
  }
  if (layers.size === 0) {
    const bytes = FULL_BUILD_BYTES.layers + (engine.isPrivate ? FULL_BUILD_BYTES.privateEngine : 0);
    await requireSpace(job.home.root, bytes, "building the images");
  }
  const failed = new AbortController();
  const inner = { ...job, signal: AbortSignal.any([job.signal, failed.signal]) };
  const builder = new StageBuilder(inner, engine, platform, cache, (stage) =>
    stage.name === "workbench-tools" ? loadFromLayers(stage) : undefined,
  );
  async function build(recipe: BuiltLayerRecipe): Promise<void> {
    await builder.ensure(recipe.stage);
    layers.set(recipe.key, await exportLayer(inner, engine, recipe));
  }
  // lab.yaml's tools are built on the very layers that they will run on, whatever stages the engine still has.
  async function loadFromLayers(stage: Stage): Promise<void> {
    const recipe = recipeOf(stage);
    const keys = recipe.layers.flatMap((layer) => ("key" in layer ? layer.key : []));
    await Promise.all(keys.map((key) => builds.get(key)));
    inner.signal.throwIfAborted();
    const image = await describeImage(
      job.home,
      stageArchitecture(engine, platform),
      "workbench",
      recipe,
      keys.map((key) => layers.get(key) as StoredBlob),
    );
    await load(inner, engine, { ...image, tag: stage.tag }, (hash) => openBlob(job.home, hash));
  }
  const builds = new Map<string, Promise<void>>();
  for (const recipe of recipes.filter(({ key }) => !layers.has(key))) {
    builds.set(
      recipe.key,
      build(recipe).catch((error) => failed.abort(error)),
    );
  }
  await Promise.all(builds.values());
  inner.signal.throwIfAborted();
  await builder.dropOldStages();
  return layers;
}

async function describeImage(
  home: Home,
  architecture: string,
  name: ImageName,
  recipe: ImageRecipe,
  layers: StoredBlob[],
): Promise<BuiltImage> {
  const config = {
    architecture,
    os: "linux",
    created: FIXED_TIME,
    config: recipe.config,
    rootfs: { type: "layers", diff_ids: layers.map(({ hash }) => hash) },
    history: recipe.layers.map(({ instruction }) => ({ created: FIXED_TIME, created_by: instruction })),
  };
  const { hash, bytes } = await writeBlob(home, [Buffer.from(JSON.stringify(config))]);
  return {
    digest: hash,
    configBytes: bytes,
    tag: `${repositoryOf(name)}:${shortHash(hash)}`,
    bytes: totalBytes(layers),
    layers,
  };
}

function totalBytes(blobs: StoredBlob[]): number {
  return blobs.reduce((sum, { bytes }) => sum + bytes, 0);
}

export async function openBlob(home: Home, hash: string): Promise<Readable> {
  const file = blobPath(home, hash);
  if ((await hashFile(file)) === hash) return createReadStream(file, { highWaterMark: 1 << 20 });
  await rm(file);
  throw new AirlabError(`${file} was damaged, and has been removed.`, "Run `airlab build` again.");
}
