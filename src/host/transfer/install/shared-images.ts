import { randomBytes } from "node:crypto";
import { chmod, mkdir, readdir, readFile, rm, stat, symlink, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { exists, ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import { homeAt } from "../../home.ts";
import { privatePaths, sharedImagesOf } from "../../lab/engine/private-config.ts";
import { listIn, readList } from "../../lab/engine/shared-layers.ts";
import { runProgram } from "../../system/program.ts";

// The images of a system install lie in the storage of a private Podman that only loads them. Podman keeps its lists
// for its owner alone, and rewrites them as it works, so users' engines read copies of the lists, and the layers
// themselves.

const storageOf = (system: string): string => privatePaths(homeAt(system)).storage;

/** Lets every user's engine, running or not, see what the install's storage has now. */
export async function shareImages(system: string): Promise<void> {
  const [storage, shared] = [storageOf(system), sharedImagesOf(system)];
  const layers = join(storage, "overlay");
  for (const { id } of await readList(storage, "layers")) await openLayer(join(layers, id));
  for (const folder of [storage, layers, join(layers, "l")]) await ifPresent(chmod(folder, 0o755));
  await mkdir(shared, { recursive: true });
  if (!(await exists(join(shared, "overlay")))) await symlink(relative(shared, layers), join(shared, "overlay"));
  await shareList(storage, shared, "layers");

  const [from, to] = [join(storage, "overlay-images"), join(shared, "overlay-images")];
  const ids = (await readList(storage, "images")).map(({ id }) => id);
  for (const id of ids) {
    for (const name of await readdir(join(from, id)))
      await writeAtomically(join(to, id, name), await readFile(join(from, id, name)));
  }
  await shareList(storage, shared, "images");
  for (const name of await readdir(to))
    if (/^[0-9a-f]{64}$/.test(name) && !ids.includes(name)) await rm(join(to, name), { recursive: true });
}

/** Through a layer's own /tmp, one user could otherwise put files in every other's lab. */
async function openLayer(folder: string): Promise<void> {
  if ((await stat(folder)).mode & 0o001) return;
  await runProgram(["chmod", "-R", "go-w,ug-s", join(folder, "diff")], { remedy: "Run this again." });
  await chmod(folder, 0o755);
}

async function shareList(storage: string, shared: string, kind: "layers" | "images"): Promise<void> {
  await writeAtomically(listIn(shared, kind), JSON.stringify(await readList(storage, kind)));
  // An engine keeps this file open, and reads the list again when its content changes.
  const lock = join(shared, `overlay-${kind}`, `${kind}.lock`);
  await writeFile(lock, randomBytes(64), { flag: (await exists(lock)) ? "r+" : "w" });
}

/** The random name by which a mount of the image has its top layer, here and in no other store. */
export async function linkOfImage(system: string, digest: string): Promise<string | undefined> {
  const storage = storageOf(system);
  const top = (await readList(storage, "images")).find(({ id }) => digest.endsWith(`:${id}`))?.layer;
  return top && readText(join(storage, "overlay", top, "link"));
}
