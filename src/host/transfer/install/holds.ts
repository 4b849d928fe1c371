import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Engine } from "../../lab/engine/engine.ts";
import type { BuildRecord } from "../../provision/images/record.ts";

// Homes that share an engine cannot see each other, so each marks the images that it needs with a tag of its own.
const REPOSITORY = "localhost/airlab/held";

const prefixOf = (home: Home): string => `${shortHash(hashOf(home.root))}-`;

export async function holdImages(home: Home, engine: Engine, build: BuildRecord): Promise<void> {
  for (const { tag, digest } of engine.isPrivate ? [] : Object.values(build.images)) {
    await engine.docker.getImage(tag).tag({ repo: REPOSITORY, tag: `${prefixOf(home)}${shortHash(digest)}` });
  }
}

/** Whose hold a tag is, if it is one. */
export function holderOf(home: Home, tag: string): "this home" | "another home" | undefined {
  if (!tag.startsWith(`${REPOSITORY}:`)) return undefined;
  return tag.startsWith(`${REPOSITORY}:${prefixOf(home)}`) ? "this home" : "another home";
}
