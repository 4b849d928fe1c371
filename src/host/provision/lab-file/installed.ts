import { readlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ifPresent } from "../../../shared/system/files.ts";
import { type Home, sharedRoot } from "../../home.ts";
import { realPathOf } from "../../system/real-path.ts";

/** Where installed versions lie under the home, or under a system install. */
export function installPaths(home: Home): Record<"root" | "versions" | "current" | "trusted", string> {
  const root = join(sharedRoot(home), "installed");
  return {
    root,
    versions: join(root, "versions"),
    /** A link to one of the versions. Replacing it is the one step that changes what runs. */
    current: join(root, "current"),
    /** The keys that --trust last named. */
    trusted: join(root, "trusted.pub"),
  };
}

/** The inside of one version's folder. */
export function versionPaths(folder: string): Record<"lab" | "lock" | "launcher" | "node" | "cli" | "record", string> {
  return {
    lab: join(folder, "lab", "lab.yaml"),
    lock: join(folder, "lab", "lab.lock.json"),
    launcher: join(folder, "bin", "airlab"),
    node: join(folder, "runtime", "bin", "node"),
    cli: join(folder, "airlab", "dist", "cli.mjs"),
    record: join(folder, "installed.json"),
  };
}

export async function currentIdOf(home: Home): Promise<string | undefined> {
  const link = await ifPresent(readlink(installPaths(home).current));
  return link && basename(link);
}

/** By the version's own path, so that a command keeps its lab while an install changes the current one. */
export async function installedLabFile(home: Home): Promise<string | undefined> {
  const id = await currentIdOf(home);
  return id && versionPaths(join(installPaths(home).versions, id)).lab;
}

/** The version that a lab file belongs to, if it is an installed one. */
export function installedVersionOf(home: Home, labFile: string): string | undefined {
  const [file, versions] = [realPathOf(labFile), realPathOf(installPaths(home).versions)];
  const folder = dirname(dirname(file));
  return dirname(folder) === versions && file === versionPaths(folder).lab ? basename(folder) : undefined;
}
