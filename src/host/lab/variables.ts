import { chmod, mkdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { badInput } from "../../shared/error.ts";
import { exists, ifPresent, writeAtomically } from "../../shared/system/files.ts";
import { hashOf, shortHash } from "../../shared/system/hash.ts";
import { isInside } from "../../shared/system/inside.ts";
import { printable } from "../../shared/text/printable.ts";
import type { Home } from "../home.ts";
import { runProgram } from "../system/program.ts";
import { realPathOf } from "../system/real-path.ts";
import { hostUser, type User, userInside } from "./account.ts";
import { Exposure } from "./approval/exposure.ts";
import type { Variables } from "./compose/interpolate.ts";
import { lastingFolder } from "./relay/folders.ts";
import type { Site } from "./site.ts";
import { historyOf } from "./workspace-home.ts";

export interface Folders {
  workspace: string;
  history: string;
  models: string;
}

const NOBODY = "65534:65534";

/**
 * The Compose project of the lab that stays up on a workspace. Without one, the start of the home's other projects'
 * names.
 */
export function projectOf(home: Home, workspace?: string): string {
  const ids = [home.root, workspace ?? []].flat().map((path) => shortHash(hashOf(path)).slice(0, 8));
  return ["airlab", ...ids].join("-");
}

export function ownFolders(home: Home, workspace: string): Folders {
  return { workspace, history: historyOf(home, workspace), models: home.models };
}

export async function resolveWorkspace(home: Home, folder: string): Promise<string> {
  if (!(await ifPresent(stat(folder)))?.isDirectory())
    throw badInput(`${folder} is not a folder.`, "Check --workspace.");
  const real = await realpath(folder);
  // After `cd link`, only the shell still knows that there was one.
  const { PWD = "/" } = process.env;
  const typed = isAbsolute(folder) ? folder : resolve(PWD, folder);
  const exposure = new Exposure(home);
  const from = [typed, resolve(folder)]
    .filter((path) => realPathOf(path) === real)
    .flatMap((path) => exposure.ofLinks(path))
    .find((workspace) => !isInside(workspace, real));
  if (!from) return real;
  throw badInput(
    `The way to this workspace has a link in ${printable(from)}, where a lab can write. It leads to ${printable(real)}.`,
    "If the lab should have that folder, give --workspace its real path.",
  );
}

/** Those of compose.yaml's variables that say what is mounted, but for the relay. */
export function mountVariables(home: Home, folders: Folders, passwd: string): Variables {
  return {
    AIRLAB_HOME: home.root,
    AIRLAB_WORKSPACE: folders.workspace,
    AIRLAB_HISTORY: folders.history,
    AIRLAB_MODELS: folders.models,
    AIRLAB_PASSWD: passwd,
  };
}

/** Ollama would make these itself, but its mount is read-only. */
export async function prepareStore(models: string): Promise<void> {
  for (const folder of ["", "blobs", "manifests"].map((name) => join(models, name))) {
    await mkdir(folder, { recursive: true });
    await chmod(folder, 0o755);
  }
}

/** Makes the files that compose.yaml mounts, and returns its variables. */
export async function prepareVariables(
  home: Home,
  { engine, build, lab }: Pick<Site, "engine" | "build" | "lab">,
  folders: Folders,
  inside?: User,
): Promise<Variables> {
  const owner = await hostUser(folders.workspace);
  const { uid, gid } = inside ?? userInside(engine, owner);
  const passwd = join(home.etc, `passwd-${uid}`);
  const files = {
    [passwd]: `lab:x:${uid}:${gid}:lab:/home/lab:/bin/bash\n${uid === 0 ? "" : "root:x:0:0:root:/root:/bin/bash\n"}`,
    // Engines would otherwise copy in the host's resolvers and search domains.
    [join(home.etc, "resolv.conf")]: "nameserver 127.0.0.1\nsearch .\n",
    [join(home.etc, "hosts")]: "127.0.0.1 localhost airlab\n::1 localhost\n",
  };
  for (const [file, text] of Object.entries(files)) if (!(await exists(file))) await writeAtomically(file, text);
  if (!(home.system && folders.models === home.models)) await prepareStore(folders.models);
  await mkdir(folders.history, { recursive: true, mode: 0o700 });
  if (process.getuid?.() === 0 && (await stat(folders.history)).uid !== owner.uid) {
    const remedy = "Keep AIRLAB_HOME on a file system that has owners.";
    await runProgram(["chown", "-R", "-h", `${owner.uid}:${owner.gid}`, await realpath(folders.history)], { remedy });
  }
  return {
    AIRLAB_PROJECT: projectOf(home, folders.workspace),
    ...mountVariables(home, folders, passwd),
    AIRLAB_RELAY: await lastingFolder(home, lab),
    AIRLAB_USER: `${uid}:${gid}`,
    // Ollama reads the caller's model store. For root, the store is readable by all.
    AIRLAB_OLLAMA_USER: process.getuid?.() === 0 && !engine.isRootless ? NOBODY : `${uid}:${gid}`,
    AIRLAB_PING_GROUPS: `0 ${engine.isRootless ? 0 : Math.max(gid, 65534)}`,
    AIRLAB_SENTINEL_IMAGE: build.images.sentinel.tag,
    AIRLAB_OLLAMA_IMAGE: build.images.ollama.tag,
    AIRLAB_WORKBENCH_IMAGE: build.images.workbench.tag,
  };
}
