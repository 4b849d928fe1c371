import { readlinkSync } from "node:fs";
import { chmod, mkdir, readdir, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import type { ContainerInfo } from "dockerode";
import { IN_USE_NAME, RELAY_MOUNT } from "../../../shared/relay/paths.ts";
import { errorCode, exists, ifPresent } from "../../../shared/system/files.ts";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { prepareFolder } from "./listen.ts";

// Each lab file that names a server has a relay of its own. The first has relay/lab, and each other relay/ID/lab.

const MOUNTED = "lab";
const parentOf = ({ root }: Home): string => join(root, "relay");
/** A link, whose text is the id of the lab file that has the first relay. */
const claimOf = (home: Home): string => join(parentOf(home), "first");
const idOf = ({ file }: Lab): string => shortHash(hashOf(file));

/** The folder that the relay of this lab file has, or would have. */
export function folderOf(home: Home, lab: Lab): string {
  let first = idOf(lab);
  try {
    first = readlinkSync(claimOf(home));
  } catch {
    // It is still free.
  }
  return join(parentOf(home), first === idOf(lab) ? "" : idOf(lab), MOUNTED);
}

/** The folder of the relay that a lab may mount: none, unless lab.yaml names a server. */
export function declaredFolder(home: Home, lab: Lab): string | undefined {
  return lab.config.server && folderOf(home, lab);
}

/** The same, and from then on no other lab file gets it. */
export async function claimFolder(home: Home, lab: Lab): Promise<string | undefined> {
  if (!lab.config.server) return undefined;
  await mkdir(parentOf(home), { recursive: true, mode: 0o700 });
  await symlink(idOf(lab), claimOf(home)).catch((error) => errorCode(error) === "EEXIST" || Promise.reject(error));
  return folderOf(home, lab);
}

export async function relayFolders(home: Home): Promise<string[]> {
  const ids = ((await ifPresent(readdir(parentOf(home)))) ?? []).filter((name) => /^[0-9a-f]{12}$/.test(name));
  return ["", ...ids].map((id) => join(parentOf(home), id, MOUNTED));
}

/** The relay's folder that these containers mount, if any. */
export function relayFolderOf(containers: ContainerInfo[]): string | undefined {
  const mounts = containers.flatMap(({ Mounts }) => Mounts);
  return mounts.find(({ Source, Destination }) => Destination === RELAY_MOUNT && basename(Source) === MOUNTED)?.Source;
}

/** What compose.yaml mounts in a lab with no relay. */
export async function emptyFolder(home: Home): Promise<string> {
  const folder = join(home.etc, "no-relay");
  await mkdir(folder, { recursive: true });
  await chmod(folder, 0o755);
  return folder;
}

/** Makes the folder that compose.yaml mounts for this lab. */
export async function lastingFolder(home: Home, lab: Lab): Promise<string> {
  const folder = await claimFolder(home, lab);
  if (folder && !(await exists(join(folder, IN_USE_NAME)))) await prepareFolder(folder, lab.config.server?.api);
  return folder ?? emptyFolder(home);
}
