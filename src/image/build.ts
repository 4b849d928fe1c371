import pLimit from "p-limit";
import { type Engine, ifFound } from "../engine/engine.ts";
import type { Job } from "../job.ts";
import { shortHash } from "../system/hash.ts";
import { exclusively } from "../system/mutex.ts";
import { requireSpace } from "../system/space.ts";
import { buildStage } from "./build-stage.ts";
import { IMAGE_NAMES, type ImageName, repositoryOf } from "./names.ts";
import type { BuildPlan } from "./plan.ts";
import { type BuildRecord, type BuiltImage, writeBuildRecord } from "./record.ts";
import type { Stage } from "./stages.ts";

/** The peak of a build from nothing, with the stages that are kept as a cache. */
const FULL_BUILD_BYTES = 5e9;

/** Builds the stages that the engine does not have yet, from the store alone, and records the three images. */
export function buildImages(job: Job, engine: Engine, plan: BuildPlan, { cache = true } = {}): Promise<BuildRecord> {
  return exclusively(job, "build", async () => {
    const needed = new Set<Stage>();
    async function findNeeded(stage: Stage): Promise<void> {
      if (needed.has(stage) || (cache && (await ifFound(engine.docker.getImage(stage.tag).inspect())))) return;
      needed.add(stage);
      for (const parent of stage.parents) await findNeeded(parent);
    }
    for (const target of Object.values(plan.targets)) await findNeeded(target);
    if (engine.isPrivate && [...needed].some(({ name }) => name === "sim-files")) {
      await requireSpace(job.home.engine, FULL_BUILD_BYTES, "building the images");
    }
    await buildAll(job, engine, needed);

    const images = {} as BuildRecord["images"];
    for (const name of IMAGE_NAMES) images[name] = await publish(engine, name, plan.targets[name].tag);
    const record: BuildRecord = { format: 1, key: plan.key, images, bytes: await distinctBytes(engine, plan, images) };
    await writeBuildRecord(job.home, record);
    await dropOldStages(engine, plan, needed);
    return record;
  });
}

/** Two at a time, each as soon as its parents are there. The first failure stops the rest. */
async function buildAll(job: Job, engine: Engine, needed: Set<Stage>): Promise<void> {
  const limit = pLimit(2);
  const failed = new AbortController();
  const signal = AbortSignal.any([job.signal, failed.signal]);
  const builds = new Map<Stage, Promise<void>>();
  let started = 0;
  const build = (stage: Stage): Promise<void> => {
    const run = async () => {
      await Promise.all(stage.parents.filter((parent) => needed.has(parent)).map(build));
      await limit(() => {
        signal.throwIfAborted();
        job.progress({ type: "step", text: `Building ${stage.name} (${++started} of ${needed.size})` });
        return buildStage(engine, stage, signal);
      });
    };
    if (!builds.has(stage))
      builds.set(
        stage,
        run().catch((error) => failed.abort(error)),
      );
    return builds.get(stage) ?? Promise.resolve();
  };
  // The simulators take longest, so they go first.
  await Promise.all(
    [...needed].sort((a, b) => Number(b.name === "sim-files") - Number(a.name === "sim-files")).map(build),
  );
  signal.throwIfAborted();
}

/** Gives a built image the tag that containers use, and `latest` for Compose without an env file. */
export async function publish(engine: Engine, name: ImageName, reference: string): Promise<BuiltImage> {
  const image = engine.docker.getImage(reference);
  const { Id, Size, RootFS } = await image.inspect();
  const repo = repositoryOf(name);
  for (const tag of [shortHash(Id), "latest"]) await image.tag({ repo, tag });
  return { digest: Id, tag: `${repo}:${shortHash(Id)}`, bytes: Size, layers: RootFS.Layers ?? [] };
}

/** The three images share the layers of the `runtime` stage, and no others. */
async function distinctBytes(engine: Engine, plan: BuildPlan, images: BuildRecord["images"]): Promise<number> {
  const runtime = await ifFound(engine.docker.getImage(plan.stages.get("runtime")?.tag ?? "").inspect());
  const isShared = ({ layers }: BuiltImage) => runtime?.RootFS.Layers?.every((layer, index) => layers[index] === layer);
  const all = Object.values(images);
  const repeats = Math.max(all.filter(isShared).length - 1, 0);
  return all.reduce((sum, { bytes }) => sum + bytes, 0) - repeats * (runtime?.Size ?? 0);
}

/** Keeps the two newest earlier builds of each stage that was just built, for labs that share the engine. */
async function dropOldStages(engine: Engine, plan: BuildPlan, built: Set<Stage>): Promise<void> {
  if (built.size === 0) return;
  const images = (await engine.docker.listImages()).sort((a, b) => b.Created - a.Created);
  const tags = images.flatMap(({ RepoTags }) => RepoTags ?? []);
  const withoutKey = (tag: string) => tag.replace(/-[0-9a-f]{12}$/, "");
  for (const stage of [...plan.stages.values()].reverse().filter((candidate) => built.has(candidate))) {
    const older = tags.filter((tag) => tag !== stage.tag && withoutKey(tag) === withoutKey(stage.tag));
    // One that is still in use stays.
    for (const tag of older.slice(2))
      await engine.docker
        .getImage(tag)
        .remove()
        .catch(() => {});
  }
}
