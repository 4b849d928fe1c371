import type { Home } from "../../home.ts";
import type { Engine } from "../../lab/engine/engine.ts";
import { repositoryOf } from "../../provision/images/names.ts";
import { holderOf } from "./holds.ts";

export interface ListedImage {
  tags: string[];
  isInUse: boolean;
}

/** The tags to take away. On a shared engine, an image goes only if this home holds it and no other does. */
export function tagsToDrop(home: Home, images: ListedImage[], keep: Set<string>, isPrivate: boolean): string[] {
  const isOwn = (tag: string) => tag.startsWith("localhost/airlab/");
  const heldBy = (tags: string[], who: ReturnType<typeof holderOf>) =>
    tags.filter((tag) => holderOf(home, tag) === who);
  // Stages say nothing of who built them.
  const isAlone = images.every(({ tags }) => heldBy(tags, "another home").length === 0);
  return images.flatMap(({ tags, isInUse }) => {
    if (isInUse || tags.some((tag) => keep.has(tag))) return [];
    const ours = heldBy(tags, "this home");
    if (heldBy(tags, "another home").length > 0) return ours;
    if (isPrivate || ours.length > 0) return tags.filter(isOwn);
    return isAlone ? tags.filter((tag) => tag.startsWith(`${repositoryOf("stage")}:`)) : [];
  });
}

/** Returns the tags that were removed. */
export async function pruneEngine(home: Home, { docker, isPrivate }: Engine, keep: Set<string>): Promise<string[]> {
  const used = new Set((await docker.listContainers({ all: true })).map(({ ImageID }) => ImageID));
  // Newest first, so that a stage goes before its parent.
  const images = (await docker.listImages())
    .sort((a, b) => b.Created - a.Created)
    .map(({ Id, RepoTags }) => ({ tags: RepoTags ?? [], isInUse: used.has(Id) }));
  const tags = tagsToDrop(home, images, keep, isPrivate);
  for (const tag of tags) await docker.getImage(tag).remove();
  if (isPrivate) await docker.pruneImages();
  return tags.filter((tag) => !holderOf(home, tag));
}
