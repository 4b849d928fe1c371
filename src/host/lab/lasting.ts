import { join, relative } from "node:path";
import type Dockerode from "dockerode";
import { AirlabError } from "../../shared/error.ts";
import { inodeOf } from "../../shared/system/files.ts";
import { isInside } from "../../shared/system/inside.ts";
import type { Job } from "../job.ts";
import { IMAGE_NAMES } from "../provision/images/names.ts";
import { exclusively } from "../system/mutex.ts";
import {
  byService,
  type Containers,
  listContainers,
  type RunningLab,
  removeAbandoned,
  removeContainers,
  runningLab,
  serviceOf,
  stopContainers,
} from "./containers.ts";
import type { Engine } from "./engine/engine.ts";
import { Label } from "./engine/labels.ts";
import { launch } from "./launch.ts";
import { declaredFolder, ensureRelay, mountsRelay, stopRelay } from "./relay/lasting.ts";
import { lockedDigests, type Site } from "./site.ts";
import { readNamespace } from "./traffic/client.ts";
import { ownFolders, projectOf, resolveWorkspace } from "./variables.ts";

/** The lab that stays up between commands. A home has one. */
export interface LastingLab extends RunningLab {
  listed: Dockerode.ContainerInfo[];
  /** All three containers run, and the workspace has not been deleted or replaced under them. */
  isWhole: boolean;
}

export async function findLab(job: Job, engine: Engine): Promise<LastingLab | undefined> {
  const { lasting: listed } = await listContainers(engine, job.home);
  if (listed.length === 0) return undefined;
  const workbench = listed.find((info) => serviceOf(info) === "workbench");
  const workspace =
    workbench?.Labels[Label.workspace] ?? workbench?.Mounts.find((m) => m.Destination === "/workspace")?.Source ?? "";
  const inode = workbench?.Labels[Label.inode];
  const hasWorkspace = inode === undefined || inode === (await inodeOf(workspace));
  const isWhole =
    hasWorkspace &&
    IMAGE_NAMES.every((name) => listed.some((info) => serviceOf(info) === name && info.State === "running"));
  return { ...runningLab(byService(engine, listed) as Containers, workspace, job.signal), listed, isWhole };
}

/** Whether the lab is up, on the images of this build. */
export async function isCurrent(lab: LastingLab, { engine, build }: Pick<Site, "engine" | "build">): Promise<boolean> {
  const runs = (digests: Record<string, string>) =>
    lab.listed.every((info) => info.ImageID === digests[serviceOf(info)]);
  const recorded = Object.fromEntries(Object.entries(build.images).map(([name, { digest }]) => [name, digest]));
  // The record nearly always settles it, without a call to the engine.
  return lab.isWhole && (runs(recorded) || runs(await lockedDigests({ engine, build })));
}

/** Where a folder of the host is inside the lab, if the lab sees it. */
export function pathInside(lab: RunningLab, folder: string): string | undefined {
  return isInside(lab.workspace, folder) ? join("/workspace", relative(lab.workspace, folder)) : undefined;
}

/**
 * The lab, started if need be. It sees `chosen`, and keeps that folder until another is chosen.
 * When none ever was, it follows the user to the current folder.
 */
export async function ensureLab(job: Job, site: Site, chosen?: string, cwd = process.cwd()): Promise<RunningLab> {
  const wanted = await resolveWorkspace(chosen ?? cwd);
  return exclusively(job, "lab", async () => {
    const lab = await findLab(job, site.engine);
    const wasChosen = lab?.isWhole && lab.listed.every(({ Labels }) => !Labels[Label.implicit]);
    const keepsWorkspace = lab?.isWhole && (chosen ? lab.workspace === wanted : wasChosen || pathInside(lab, wanted));
    const relay = declaredFolder(job.home, site.lab);
    if (lab && keepsWorkspace && mountsRelay(job.home, lab.listed) === !!relay && (await isCurrent(lab, site))) {
      await ensureRelay(job, site.lab);
      return lab;
    }
    if (lab) {
      await requireIdle(lab, keepsWorkspace ? "an older build" : lab.workspace);
      await takeDown(lab.containers);
    }
    const workspace = lab && keepsWorkspace ? lab.workspace : wanted;
    const labels: Record<string, string> = chosen || (keepsWorkspace && wasChosen) ? {} : { [Label.implicit]: "yes" };
    job.progress({ type: "step", text: `Starting the lab on ${workspace}` });
    await ensureRelay(job, site.lab);
    const options = { project: projectOf(job.home), folders: ownFolders(job.home, workspace), labels, relay };
    return launch(job, site, options).catch(async (error) => {
      await stopRelay(job.home);
      throw error;
    });
  });
}

/** Stops the lab, and lets its programs save their work first. Says whether there was one. */
export function removeLab(job: Job, engine: Engine): Promise<boolean> {
  return exclusively(job, "lab", async () => {
    const { lasting, abandoned } = await listContainers(engine, job.home);
    await takeDown(byService(engine, lasting));
    await removeAbandoned(engine, abandoned);
    return lasting.length > 0;
  });
}

async function takeDown(containers: Record<string, Dockerode.Container>): Promise<void> {
  const { sentinel: _, ...others } = containers;
  await stopContainers(Object.values(others));
  await removeContainers(containers);
}

/** A restart would end someone's session or simulation. */
async function requireIdle(lab: LastingLab, runsOn: string): Promise<void> {
  const namespace = await readNamespace(lab.boxes.sentinel).catch(() => undefined);
  const isOwn = (command: string) => /\/opt\/airlab\/bin\/idle$|^sleep 2147483647$/.test(command);
  const busy =
    namespace?.processes.filter(({ container, command }) => container === "workbench" && !isOwn(command)) ?? [];
  if (busy.length === 0) return;
  const names = [...new Set(busy.map(({ process }) => process))].slice(0, 5).join(", ");
  throw new AirlabError(
    `The lab is up on ${runsOn}, and is in use (${names}).`,
    "Let that work finish, or run `airlab down`.",
  );
}
