import { chmod, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { IN_USE_NAME } from "../../../shared/relay/paths.ts";
import { exists } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { declaredFolder } from "./lasting.ts";
import { prepareFolder } from "./listen.ts";

/** What compose.yaml mounts in a lab with no relay. */
export async function emptyFolder(home: Home): Promise<string> {
  const folder = join(home.etc, "no-relay");
  await mkdir(folder, { recursive: true });
  await chmod(folder, 0o755);
  return folder;
}

/** Makes the folder that compose.yaml mounts for this lab. */
export async function lastingFolder(home: Home, lab: Lab): Promise<string> {
  const folder = declaredFolder(home, lab);
  if (folder && !(await exists(join(folder, IN_USE_NAME)))) await prepareFolder(folder, lab.config.server?.api);
  return folder ?? emptyFolder(home);
}
