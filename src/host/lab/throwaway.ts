import { randomBytes } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Job } from "../job.ts";
import { processStamp } from "../system/owner.ts";
import { withScratch } from "../system/scratch.ts";
import { listContainers, removeAbandoned, removeContainers } from "./containers.ts";
import { Label } from "./engine/labels.ts";
import { closeSpool } from "./journal/collect.ts";
import { type LaunchedLab, type LaunchOptions, launch } from "./launch.ts";
import { type RelayOptions, withOwnRelay } from "./relay/throwaway.ts";
import type { Site } from "./site.ts";
import { requireAllowedServer } from "./site-policy/enforce.ts";
import { type Folders, projectOf } from "./variables.ts";
import { witnessed } from "./witness.ts";

/** A folder that is not given is an empty one, removed afterwards. */
export type ThrowawayOptions = Partial<Folders & Pick<LaunchOptions, "purpose" | "without" | "image" | "ollama">> &
  RelayOptions;

/** Lends `work` a sealed lab of its own, beside any that is up, and removes it whatever happens. */
export function withThrowawayLab<T>(
  job: Job,
  site: Site,
  options: ThrowawayOptions,
  work: (lab: LaunchedLab) => Promise<T>,
): Promise<T> {
  return withScratch(job.home, async (scratch) => {
    await removeAbandoned(site.engine, (await listContainers(site.engine, job.home)).abandoned);
    const folders = {} as Folders;
    for (const name of ["workspace", "history", "models"] as const) {
      folders[name] = options[name] ?? join(scratch, name);
      if (!options[name]) await mkdir(folders[name]);
    }
    const project = `${projectOf(job.home)}-${randomBytes(4).toString("hex")}`;
    const labels = { [Label.owner]: processStamp() };
    return withOwnRelay(scratch, site.lab.config, options, async (relay) => {
      // An audit's relay leads to a stand-in of its own.
      if (relay && options.purpose !== "audit" && !options.sharedOllama)
        await requireAllowedServer(job.home, relay.url);
      const way = relay && { folder: relay.folder, url: relay.url };
      const lab = await launch(job, site, { purpose: "trial", ...options, folders, project, labels, relay: way });
      try {
        await relay?.connect(site.engine, lab.containers.ollama, job.signal);
        return await (job.witness ? witnessed(lab, job.witness, () => work(lab)) : work(lab));
      } finally {
        await removeContainers(lab.containers);
        await closeSpool(job, lab.spool, lab.canaries);
      }
    });
  });
}
