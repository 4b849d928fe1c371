import { mkdir, readdir, rmdir, symlink } from "node:fs/promises";
import { join, relative } from "node:path";
import { exists, ifPresent, writeAtomically } from "../../shared/system/files.ts";
import { hashOf, splitHash } from "../../shared/system/hash.ts";
import type { Home } from "../home.ts";
import type { Job } from "../job.ts";

/** What airlab keeps for one workspace. Only its `home` is mounted. */
export function workspaceFolder(home: Home, workspace: string): string {
  return join(home.workspaces, splitHash(hashOf(workspace)).hex.slice(0, 24));
}

export const historyOf = (home: Home, workspace: string): string => join(workspaceFolder(home, workspace), "home");

/**
 * Gets a workspace's HOME ready for use. The first that has nothing in it takes over the one HOME that all
 * workspaces once shared. That stays where it is, so that a version from before finds it after a rollback.
 */
export async function openHistory({ home, progress }: Job, workspace: string): Promise<void> {
  const [folder, own] = [workspaceFolder(home, workspace), historyOf(home, workspace)];
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const [about, heir] = [join(folder, "workspace.json"), join(home.workspaces, "history.json")];
  const record = `${JSON.stringify({ format: 1, workspace })}\n`;
  if (!(await exists(about))) await writeAtomically(about, record);

  const isEmpty = async (path: string) => !(await ifPresent(readdir(path)))?.length;
  if ((await exists(heir)) || (await isEmpty(home.history)) || !(await isEmpty(own))) return;
  await ifPresent(rmdir(own));
  await symlink(relative(folder, home.history), own);
  await writeAtomically(heir, record);
  const text = `Each workspace now has its own history. What all shared until now, in ${home.history}, goes to ${workspace} alone.`;
  progress({ type: "notice", text });
}
