import { randomUUID } from "node:crypto";
import { readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isFile } from "../../../shared/task/paths.ts";
import { cacheFolder, digestOf } from "./cache.ts";

let ownDigest: string | undefined;

/** Whether a file is in the cache. If so, it counts as just used. */
export function isCached(file: string): boolean {
  if (!isFile(file)) return false;
  utimesSync(file, new Date(), new Date());
  return true;
}

/** What a slow step gave for these inputs, which must be all that it reads. Another airlab shares none of it. */
export class Memory<Value> {
  readonly #file: string;

  constructor(...inputs: string[]) {
    ownDigest ??= digestOf(readFileSync(new URL(import.meta.url)));
    this.#file = join(cacheFolder("objects"), `${digestOf(ownDigest, ...inputs)}.json`);
  }

  recall(): Value | undefined {
    // A simulation can cut a file short, though it can write none.
    try {
      return isCached(this.#file) ? JSON.parse(readFileSync(this.#file, "utf8")) : undefined;
    } catch {
      return undefined;
    }
  }

  keep(value: Value): void {
    const draft = `${this.#file}-${randomUUID()}`;
    writeFileSync(draft, JSON.stringify(value));
    renameSync(draft, this.#file);
  }
}
