import { mkdtemp, readdir, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A PATH with every program of `path` except `hidden`. The image is read-only, so a dropped rule cannot uninstall. */
export async function hideCommands(path: string, hidden: string[]): Promise<string> {
  const folders = path.split(":").map(async (folder) => {
    const names = await readdir(folder).catch((): string[] => []);
    if (!names.some((name) => hidden.includes(name))) return folder;
    const copy = await mkdtemp(join(tmpdir(), "airlab-path-"));
    for (const name of names) if (!hidden.includes(name)) await symlink(join(folder, name), join(copy, name));
    return copy;
  });
  return (await Promise.all(folders)).join(":");
}
