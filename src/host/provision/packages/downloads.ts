import { readdir } from "node:fs/promises";
import { join } from "node:path";

/** Files below a folder. It does not enter what micromamba has unpacked, which has an info folder. */
export async function downloadsIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  if (entries.some(({ name }) => name === "info")) return [];
  const found = entries.map((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? downloadsIn(path) : [path];
  });
  return (await Promise.all(found)).flat();
}
