import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { printable } from "../../../shared/text/printable.ts";
import { isState } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { referencesOf } from "../../provision/lab-file/references.ts";
import { suppliesOf } from "../../provision/supplies/supplies.ts";
import { mountPoints } from "../../system/disk.ts";
import { realPathOf } from "../../system/real-path.ts";
import type { Purpose } from "../journal/entry.ts";
import type { Mount } from "./mount.ts";

/** What the workbench has of its own. A mount may be neither in one of these nor above it. */
const TAKEN = [
  ..."bin sbin lib lib64 etc proc sys dev run var/run var/lock workspace node_modules home/lab".split(" "),
  ..."bin sbin lib lib64 libexec include local/bin local/sbin local/lib".split(" ").map((name) => `usr/${name}`),
  ..."airlab node opencode ollama sim slang extra npm manuals references".split(" ").map((name) => `opt/${name}`),
].map((name) => `/${name}`);
const SUPPLIED = ["/opt/tools", "/opt/libraries"];

/** The workbench's mounts for lab.yaml's `mounts` and `references`. */
export async function ownPathMounts(job: Job, lab: Lab, workspace: string, purpose: Purpose): Promise<Mount[]> {
  // A verdict comes from a copy of the task's files, and from nothing that could change under it.
  if (purpose === "check" || purpose === "judge") return [];
  const taken = [...TAKEN, ...(suppliesOf(lab.config).length > 0 ? SUPPLIED : [])];
  const isFree = (target: string) =>
    !["/tmp", "/usr/share"].includes(target) && !taken.some((own) => isInside(own, target) || isInside(target, own));
  const sources = new Map<string, string>();
  for (const path of lab.config.mounts ?? []) {
    const listed = `${printable(path)}, under mounts in ${printable(lab.file)},`;
    if (!isFree(path))
      throw badInput(`${listed} would cover a part of the lab itself.`, "List a folder inside it, or a link to it.");
    if (!(await exists(path))) {
      // The machine that builds and audits a lab need not have the site's folders.
      if (purpose !== "audit") throw badInput(`${listed} does not exist.`, "Correct it, or take it out.");
      job.progress({ type: "notice", text: `${listed} does not exist here, so the audited lab does not have it.` });
      continue;
    }
    const real = realPathOf(path);
    // The workspace is not at its own path, so ../ip leads elsewhere than on the host.
    const beside = isState(job.home, workspace) ? [] : [path, real].map((each) => relative(workspace, each));
    for (const target of [path, real, ...beside.map((way) => resolve("/workspace", way))].filter(isFree))
      if (target === path || !sources.has(target)) sources.set(target, real);
  }
  for (const { source, target } of referencesOf(lab)) {
    if (await exists(source)) sources.set(target, realPathOf(source));
    else
      job.progress({ type: "notice", text: printable(`${source}, under references in ${lab.file}, does not exist.`) });
  }
  const isShown = (target: string, source: string) =>
    [...sources].some(
      ([outer, its]) =>
        outer !== target && isInside(outer, target) && realPathOf(resolve(its, relative(outer, target))) === source,
    );
  const outermost = [...sources].filter(([target, source]) => !isShown(target, source));
  // An engine brings along the disks that are mounted inside a folder, and leaves them writable.
  const disks = outermost.length > 0 ? await mountPoints() : [];
  const withDisks = outermost.flatMap(([target, source]) =>
    [
      source,
      ...disks.filter(
        (disk) => isInside(source, disk) && !isInside(realPathOf(job.home.root), disk) && existsSync(disk),
      ),
    ].map((each) => [join(target, relative(source, each)), each] as const),
  );
  return [...new Map(withDisks)].map(([target, source]) => ({ service: "workbench", source, target, writable: false }));
}
