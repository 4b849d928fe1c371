import { mkdir, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import type Dockerode from "dockerode";
import { errorCode, ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import type { Engine } from "./engine.ts";
import { privatePaths } from "./private-config.ts";

// The layers of a system install belong to the administrator, whom a user's engine has no id for. Podman wants to give a
// container its top layer's owner, and to add mount points to folders. So folders of the user's go on top, and show the
// same files. This leans on how the locked Podman lays out its storage.

type StorageList = "layers" | "images";
/** These are links in the images, which a folder would hide. */
const LINKS = /^\/(bin|sbin|lib|lib64|var\/run|var\/lock)(\/|$)/;

export const listIn = (storage: string, kind: StorageList): string => join(storage, `overlay-${kind}`, `${kind}.json`);

/** For an image, `layer` is its top one. */
export async function readList(storage: string, kind: StorageList): Promise<{ id: string; layer?: string }[]> {
  return JSON.parse((await ifPresent(readText(listIn(storage, kind)))) ?? "[]");
}

/** Gives each shared image a top layer in the user's own storage, where Podman looks first. */
export async function coverSharedLayers(home: Home, { isRootless }: Engine): Promise<void> {
  const { sharedImages, storage } = privatePaths(home);
  if (!sharedImages || !isRootless) return;
  for (const { layer = "" } of await readList(sharedImages, "images")) {
    const [theirs, own] = [join(sharedImages, "overlay", layer), join(storage, "overlay", layer)];
    const [link, lower] = await Promise.all(["link", "lower"].map((name) => ifPresent(readText(join(theirs, name)))));
    const lowers = `l/${link}:${lower}`;
    if (!link || (await ifPresent(readText(join(own, "lower")))) === lowers) continue;
    const ownLink = layer.slice(0, link.length).toUpperCase();
    for (const folder of ["diff/etc", "diff/run", "../l"])
      await mkdir(join(own, folder), { recursive: true, mode: 0o755 });
    const addLink = (name: string, to: string) =>
      symlink(join("..", to, "diff"), join(own, "..", name)).catch(
        (error) => errorCode(error) === "EEXIST" || Promise.reject(error),
      );
    await addLink(`l/${ownLink}`, layer);
    // These lead nowhere, so the shared ones count. Once those are pruned, Podman needs them to list and remove a
    // container.
    for (const name of lowers.split(":")) await addLink(name, "shared");
    await writeAtomically(join(own, "link"), ownLink);
    await writeAtomically(join(own, "lower"), lowers);
  }
}

/** Makes a container, and does not start it. */
export async function createContainer(
  home: Home,
  engine: Engine,
  request: Dockerode.ContainerCreateOptions,
): Promise<Dockerode.Container> {
  await coverSharedLayers(home, engine);
  const container = await engine.docker.createContainer(request);
  if (!home.system || !engine.isRootless) return container;
  const { UpperDir } = (await container.inspect()).GraphDriver.Data as unknown as { UpperDir: string };
  for (const { Target } of request.HostConfig?.Mounts ?? [])
    if (!LINKS.test(Target)) await mkdir(join(UpperDir, dirname(Target)), { recursive: true, mode: 0o755 });
  return container;
}
