import { access, constants, readdir, stat } from "node:fs/promises";
import { errorCode } from "../../../shared/system/files.ts";

/**
 * A Unix socket at or below a path, other than `except`. One that a host process listens on is a way out of any network namespace,
 * even through a read-only mount. Links are not followed, since they lead nowhere inside a container.
 */
export async function findSocket(path: string, except?: string): Promise<string | undefined> {
  const info = await stat(path).catch(() => undefined);
  if (!info) return `${path} (cannot be read)`;
  if (info.isSocket()) return path;
  // Names stay bytes, so that a folder named in another encoding is searched too.
  const folders: Buffer[] = info.isDirectory() && !isSystemFolder(path) ? [Buffer.from(path)] : [];
  for (let folder = folders.pop(); folder; folder = folders.pop()) {
    try {
      for (const entry of await readdir(folder, { withFileTypes: true, encoding: "buffer" })) {
        const inside = Buffer.concat([folder, Buffer.from("/"), Buffer.from(entry.name)]);
        if (entry.isSocket() && inside.toString() !== except) return inside.toString();
        if (entry.isDirectory()) folders.push(inside);
      }
    } catch (error) {
      // The lab runs as this user, so a folder that cannot be entered hides nothing from it.
      const canEnter = await access(folder, constants.X_OK).then(
        () => true,
        () => false,
      );
      if (canEnter && errorCode(error) !== "ENOENT") return `${folder} (cannot be listed)`;
    }
  }
  return undefined;
}

/** Mounting one of these hands over the host, whatever is in it now. */
export function isSystemFolder(path: string): boolean {
  return /^\/(proc(\/.*)?|sys(\/.*)?|dev|run|var|var\/run)?\/?$/.test(path);
}
