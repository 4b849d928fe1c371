import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";

export interface Visit {
  folder: string;
  entries: Dirent[];
  /** A repository's own folder: .git, a submodule's inside it, or a bare one. */
  isGit: boolean;
}

/** The folders at and below `root`, nearest first. It follows no link, and leaves out what it cannot list. */
export async function* walk(root: string, skips: (folder: string) => boolean, depth = Infinity): AsyncGenerator<Visit> {
  for (let [level, left] = [[root], depth]; level.length > 0 && left >= 0; left--) {
    const below: string[] = [];
    for (const folder of level.filter((each) => !skips(each))) {
      const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
      const has = (wanted: string) => entries.some(({ name }) => name === wanted);
      const isGit = has("HEAD") && has("objects") && has("refs");
      yield { folder, entries, isGit };
      for (const entry of entries) {
        if (entry.isDirectory() && !(isGit && /^(objects|refs|logs|lfs)$/.test(entry.name)))
          below.push(join(folder, entry.name));
      }
    }
    level = below;
  }
}
