import type Dockerode from "dockerode";
import type { Home } from "../home.ts";
import type { ImageName } from "../provision/images/names.ts";
import { isRunning } from "../system/owner.ts";
import type { Boxes } from "./engine/box.ts";
import { containerBox } from "./engine/container-box.ts";
import { type Engine, ifFound } from "./engine/engine.ts";
import { Label } from "./engine/labels.ts";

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
): Promise<{ lasting: Dockerode.ContainerInfo[]; abandoned: Dockerode.ContainerInfo[] }> {
  const all = await engine.docker.listContainers({ all: true, filters: { label: [Label.home] } });
  const own = all.filter(({ Labels }) => Labels[Label.home] === home.root);
  return {
    lasting: own.filter(({ Labels }) => !Labels[Label.owner]),
    abandoned: own.filter(({ Labels }) => Labels[Label.owner] && !isRunning(Labels[Label.owner] ?? "")),
  };
}

export function serviceOf({ Labels }: Dockerode.ContainerInfo): string {
  return Labels[Label.service] ?? "unknown";
}

export function byService(engine: Engine, listed: Dockerode.ContainerInfo[]): Record<string, Dockerode.Container> {
  return Object.fromEntries(listed.map((info) => [serviceOf(info), engine.docker.getContainer(info.Id)]));
}

/** Asks containers to stop, and kills them after ten seconds. One that has stopped already is fine. */
export async function stopContainers(containers: Dockerode.Container[]): Promise<void> {
  await Promise.all(containers.map((container) => container.stop({ t: 10 }).catch(() => {})));
}

/** The sentinel goes last, since the others live in its namespaces. */
export async function removeContainers({ sentinel, ...others }: Record<string, Dockerode.Container>): Promise<void> {
  for (const group of [Object.values(others), sentinel ? [sentinel] : []]) {
    await Promise.all(group.map(remove));
  }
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
  for (const { Id } of sentinelsLast) await remove(engine.docker.getContainer(Id)).catch(() => {});
}
