import { createHash, randomBytes } from "node:crypto";
import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isFile } from "../../../shared/task/paths.ts";

const MAX_OBJECT_BYTES = 2 ** 30;
const IN_USE_MS = 3_600_000;

export const cacheRoot = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "airlab-sim");

export function cacheFolder(name: string): string {
  const folder = join(cacheRoot(), name);
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function digestOf(...parts: (string | Buffer)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 32);
}

/** The secret in the simulation's reports. It lasts as long as the cache, because the cached objects hold it. */
export function cachedSecret(): string {
  const file = join(cacheFolder("."), "secret");
  if (!isFile(file)) {
    const draft = `${file}-${process.pid}`;
    writeFileSync(draft, randomBytes(16), { mode: 0o600 });
    try {
      linkSync(draft, file);
    } catch {
      // Another check made it first, or this file system has no links.
      if (!isFile(file)) writeFileSync(file, readFileSync(draft));
    }
    rmSync(draft);
  }
  return digestOf(readFileSync(file)).slice(0, 20);
}

/** Removes the objects that were used longest ago, but none that a running check may still link. */
export function pruneObjects(folder: string, maxBytes = MAX_OBJECT_BYTES): void {
  const objects = readdirSync(folder).flatMap((name) => {
    const info = statSync(join(folder, name), { throwIfNoEntry: false });
    return info ? [{ name, size: info.size, used: info.mtimeMs }] : [];
  });
  let kept = 0;
  for (const { name, size, used } of objects.sort((a, b) => b.used - a.used)) {
    kept += size;
    if (kept > maxBytes && (Date.now() - used > IN_USE_MS || kept > 2 * maxBytes))
      rmSync(join(folder, name), { force: true });
  }
}
