import { join } from "node:path";
import type { Readable } from "node:stream";
import * as z from "zod";
import { exists, readText, writeAtomically } from "../../../shared/system/files.ts";
import { shortHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Engine } from "../../lab/engine/engine.ts";
import { Label } from "../../lab/engine/labels.ts";
import { processStamp } from "../../system/owner.ts";
import { withScratch } from "../../system/scratch.ts";
import { blobPath, blobSchema, type StoredBlob, writeBlob } from "./blobs.ts";
import { normalizedLayer } from "./normalize.ts";
import type { LayerRecipe } from "./recipe.ts";

export type BuiltLayerRecipe = Extract<LayerRecipe, { stage: unknown }>;

const memoSchema = z.object({ format: z.literal(1), layer: blobSchema });
const memoFile = (home: Home, key: string) => join(home.images, "stages", `${shortHash(key)}.json`);

/** The layer that this recipe gave before, if the home still has it. */
export async function rememberedLayer(home: Home, { key }: BuiltLayerRecipe): Promise<StoredBlob | undefined> {
  try {
    const { layer } = memoSchema.parse(JSON.parse(await readText(memoFile(home, key))));
    return (await exists(blobPath(home, layer.hash))) ? layer : undefined;
  } catch {
    return undefined;
  }
}

/** Copies a tree out of a built stage, through a container that never starts. */
export async function exportLayer(
  { home, signal }: Job,
  engine: Engine,
  { key, stage, source, target }: BuiltLayerRecipe,
): Promise<StoredBlob> {
  const container = await engine.docker.createContainer({
    Image: stage.tag,
    Cmd: ["never-started"],
    Labels: { [Label.home]: home.root, [Label.owner]: processStamp() },
    HostConfig: { NetworkMode: "none" },
  });
  try {
    const archive = (await container.getArchive({ path: source, abortSignal: signal })) as Readable;
    const layer = await withScratch(home, (scratch) =>
      writeBlob(home, normalizedLayer(archive, target, join(scratch, "spool"))),
    );
    await writeAtomically(memoFile(home, key), JSON.stringify({ format: 1, layer }));
    return layer;
  } finally {
    await container.remove({ force: true });
  }
}
