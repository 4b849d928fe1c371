import type Dockerode from "dockerode";
import { inodeOf } from "../../shared/system/files.ts";
import type { Home } from "../home.ts";
import type { Job } from "../job.ts";
import { IMAGE_NAMES, type ImageName } from "../provision/images/names.ts";
import { isRunning } from "../system/owner.ts";
import type { Boxes } from "./engine/box.ts";
import { containerBox } from "./engine/container-box.ts";
import { type Engine, ifFound } from "./engine/engine.ts";
import { JUDGE_OWNER, Label } from "./engine/labels.ts";
import { type OpenSpool, readSpool, spoolAmong } from "./journal/spool.ts";

export type Containers = Record<ImageName, Dockerode.Container>;

export interface RunningLab {
  containers: Containers;
  boxes: Boxes;
  /** The host's folder that is /workspace inside. */
  workspace: string;
}

export function runningLab(containers: Containers, workspace: string, signal: AbortSignal): RunningLab {
  const box = (name: ImageName) => containerBox(containers[name], signal);
  return {
    containers,
    workspace,
    boxes: { sentinel: box("sentinel"), ollama: box("ollama"), workbench: box("workbench") },
  };
}

/** This home's containers, whether airlab or Compose started them. */
export async function listContainers(
  engine: Engine,
  home: Home,
): Promise<Record<"lasting" | "judging" | "abandoned", Dockerode.ContainerInfo[]>> {
  const all = await engine.docker.listContainers({ all: true, filters: { label: [Label.home] } });
  const own = all.filter(({ Labels }) => Labels[Label.home] === home.root);
  const ownedBy = (fits: (owner: string) => boolean) => own.filter(({ Labels }) => fits(Labels[Label.owner] ?? ""));
  return {
    lasting: ownedBy((owner) => owner === ""),
    judging: ownedBy((owner) => owner === JUDGE_OWNER),
    abandoned: ownedBy((owner) => owner !== "" && owner !== JUDGE_OWNER && !isRunning(owner)),
  };
}

/** A lab that an earlier command, or Compose, started. */
export interface FoundLab extends RunningLab {
  listed: Dockerode.ContainerInfo[];
  /** Its containers run, and the workspace has not been deleted or replaced under them. */
  isWhole: boolean;
  /** Absent if it was started without one. */
  spool?: OpenSpool;
}

export async function foundLab(
  job: Job,
  engine: Engine,
  listed: Dockerode.ContainerInfo[],
  needed: readonly ImageName[] = IMAGE_NAMES,
): Promise<FoundLab | undefined> {
  if (listed.length === 0) return undefined;
  const [workbench, sentinel] = ["workbench", "sentinel"].map((name) =>
    listed.find((info) => serviceOf(info) === name),
  );
  const workspace =
    workbench?.Labels[Label.workspace] ?? workbench?.Mounts.find((m) => m.Destination === "/workspace")?.Source ?? "";
  const inode = workbench?.Labels[Label.inode];
  const isWhole =
    (inode === undefined || inode === (await inodeOf(workspace))) &&
    needed.every((name) => listed.some((info) => serviceOf(info) === name && info.State === "running"));
  const folder = spoolAmong(job.home, sentinel?.Mounts);
  const running = runningLab(byService(engine, listed) as Containers, workspace, job.signal);
  return { ...running, listed, isWhole, spool: folder ? await readSpool(folder) : undefined };
}

export function serviceOf({ Labels }: Dockerode.ContainerInfo): string {
  return Labels[Label.service] ?? "unknown";
}

function byService(engine: Engine, listed: Dockerode.ContainerInfo[]): Record<string, Dockerode.Container> {
  return Object.fromEntries(listed.map((info) => [serviceOf(info), engine.docker.getContainer(info.Id)]));
}

/** Asks containers to stop, and kills them after ten seconds. One that has stopped already is fine. */
export async function stopContainers(containers: Dockerode.Container[]): Promise<void> {
  await Promise.all(containers.map((container) => container.stop({ t: 10 }).catch(() => {})));
}

/** The sentinel goes last, since the others live in its namespaces. */
export async function removeContainers({ sentinel, ...others }: Record<string, Dockerode.Container>): Promise<void> {
  await Promise.all(Object.values(others).map(remove));
  // It tells the journal that it has stopped, and so that nothing was missed.
  if (sentinel) await stopContainers([sentinel]).then(() => remove(sentinel));
}

async function remove(container: Dockerode.Container): Promise<void> {
  // Podman's forced removal waits ten seconds first.
  await container.kill().catch(() => {});
  const removeOnce = () => ifFound(container.remove({ force: true, v: true }));
  // On a busy machine, runc gives up on processes that are slow to end.
  await removeOnce().catch(removeOnce).catch(removeOnce);
}

/** Removes the throwaway labs of airlab processes that were killed. */
export async function removeAbandoned(engine: Engine, abandoned: Dockerode.ContainerInfo[]): Promise<void> {
  const sentinelsLast = abandoned.toSorted(
    (a, b) => Number(serviceOf(a) === "sentinel") - Number(serviceOf(b) === "sentinel"),
  );
  // Another process may be at the same work.
  for (const info of sentinelsLast) await removeContainers(byService(engine, [info])).catch(() => {});
}
