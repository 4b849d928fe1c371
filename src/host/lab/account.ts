import { stat } from "node:fs/promises";
import type { ContainerCreateOptions } from "dockerode";
import { messageOf } from "../../shared/error.ts";
import type { Engine } from "./engine/engine.ts";

// How the workbench gets the rights that its user has on the host.

export interface User {
  uid: number;
  gid: number;
}

/** Who root's files belong to inside the lab, where the engine can map them. */
export const STAND_IN: User = { uid: 1000, gid: 1000 };

const LAST_ID = 2 ** 32 - 2;

/** Who must own what the lab writes: the caller, or, under sudo, the owner of the workspace. */
export async function hostUser(workspace: string): Promise<User> {
  const caller = { uid: process.getuid?.() ?? 1000, gid: process.getgid?.() ?? 1000 };
  const { uid, gid } = caller.uid === 0 ? await stat(workspace) : caller;
  return { uid, gid };
}

/** A rootless engine shows its user as uid 0, and may have no other. */
export function userInside(engine: Engine, user: User): User {
  return engine.isRootless ? { uid: 0, gid: 0 } : user;
}

/** The workbench's supplementary groups. A rootless engine cannot name any, and can only pass on its own. */
export async function groupsInside(engine: Engine, workspace: string): Promise<string[]> {
  if (engine.isRootless || process.platform !== "linux") return [];
  const groups = process.getuid?.() === 0 ? [(await stat(workspace)).gid] : (process.getgroups?.() ?? []);
  return groups
    .filter((gid) => gid !== 0)
    .sort((a, b) => a - b)
    .map(String);
}

export async function addGroups(request: ContainerCreateOptions, engine: Engine, workspace: string): Promise<void> {
  // crun obeys this. The private Podman needs nothing, since its user namespace cannot drop a group.
  const kept = engine.isRootless &&
    engine.kind === "podman" && { Annotations: { "run.oci.keep_original_groups": "1" } };
  Object.assign(request.HostConfig ?? {}, { GroupAdd: await groupsInside(engine, workspace) }, kept);
}

/** Only uid 0 can write root's folders, unless the mount maps owners. Podman can ask for that, on most disks. */
export async function mappingOwnersIfNeeded<T>(
  engine: Engine,
  workspace: string,
  work: (mapOwners: boolean) => Promise<T>,
): Promise<T> {
  if (engine.kind === "podman" && !engine.isRootless && (await hostUser(workspace)).uid === 0) {
    try {
      return await work(true);
    } catch (error) {
      if (!/idmap|mount_setattr|volume (format|option)|invalid option/i.test(messageOf(error))) throw error;
    }
  }
  return work(false);
}

/**
 * Swaps root and the stand-in in each writable mount, and in those at `targets`. A file of an id that is left out could
 * not be written.
 */
export function mapOwners({ HostConfig: host = {} }: ContainerCreateOptions, targets: string[]): void {
  const swap = (id: number) => `0-${id}-1#1-1-${id - 1}#${id}-0-1#${id + 1}-${id + 1}-${LAST_ID - id}`;
  const idmap = `idmap=uids=${swap(STAND_IN.uid)};gids=${swap(STAND_IN.gid)}`;
  const mapped = host.Mounts?.filter(({ ReadOnly, Target }) => !ReadOnly || targets.includes(Target));
  host.Binds = mapped?.map(({ Source, Target, ReadOnly }) => `${Source}:${Target}:${ReadOnly ? "ro," : ""}${idmap}`);
  host.Mounts = host.Mounts?.filter((mount) => !mapped?.includes(mount));
}

/**
 * Runs a command with the caller's umask. Through a shell, a missing one is also "not found", with 127, on every
 * engine.
 */
export function withUmask(command: string[]): string[] {
  return ["sh", "-c", `umask ${process.umask().toString(8).padStart(3, "0")}; exec "$@"`, "airlab", ...command];
}
