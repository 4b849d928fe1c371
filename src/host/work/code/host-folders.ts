import { join } from "node:path";
import type { FolderPair } from "../../../shared/agent/host-folders.ts";
import { isFile } from "../../../shared/task/paths.ts";
import type { RunningLab } from "../../lab/containers.ts";
import { pathInside } from "../../lab/lasting.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { sourcePath } from "../../provision/supplies/local-source.ts";
import { suppliesOf } from "../../provision/supplies/supplies.ts";
import { realPathOf } from "../../system/real-path.ts";

/** The places that an editor and the lab know by different paths. `typed` are paths that may lead in through a link. */
export function hostFolders(running: RunningLab, lab: Lab, typed: string[]): FolderPair[] {
  const linked = typed.flatMap((host) => {
    const inside = pathInside(running, realPathOf(host));
    return inside && host !== realPathOf(host) ? { host, lab: inside } : [];
  });
  const libraries = suppliesOf(lab.config).flatMap((supply) => {
    const [host, first] = [sourcePath(lab, supply), supply.files?.[0]];
    return first && isFile(join(host, first)) ? { host, lab: supply.prefix } : [];
  });
  return [{ host: running.workspace, lab: "/workspace" }, ...linked, ...libraries];
}
