import type { ContainerCreateOptions } from "dockerode";
import { inodeOf, readText } from "../../shared/system/files.ts";
import { asset } from "../assets.ts";
import type { Home } from "../home.ts";
import type { ImageName } from "../provision/images/names.ts";
import type { LabLimits } from "../provision/lab-file/run-settings.ts";
import { addGroups, mapOwners } from "./account.ts";
import type { ComposeFile } from "./compose/compose-file.ts";
import { containerOptions, mountSettings } from "./compose/container-options.ts";
import type { Variables } from "./compose/interpolate.ts";
import type { Engine } from "./engine/engine.ts";
import { addGpu } from "./engine/gpu.ts";
import { Label } from "./engine/labels.ts";
import type { LaunchOptions } from "./launch.ts";
import { addLimits } from "./limits.ts";
import type { MountPlan } from "./mounts/plan.ts";
import type { SealTerms } from "./seal/analyze.ts";

/** All that decides what the three containers are. */
export interface LaunchPlan extends LaunchOptions {
  compose: ComposeFile;
  variables: Variables;
  mounts: MountPlan;
  terms: SealTerms;
  spool: string;
  mapOwners: boolean;
  limits?: LabLimits;
}

/** What the engine is asked for, for one service. */
export async function requestFor(
  name: ImageName,
  plan: LaunchPlan,
  engine: Engine,
  home: Home,
): Promise<ContainerCreateOptions> {
  const { kind } = engine;
  const request = containerOptions(plan.compose, name, plan.project, plan.variables);
  request.HostConfig?.Mounts?.push(...plan.mounts.added.filter(({ service }) => service === name).map(mountSettings));
  Object.assign(request.Labels ?? {}, plan.labels, {
    [Label.home]: home.root,
    [Label.workspace]: plan.folders.workspace,
    [Label.inode]: await inodeOf(plan.folders.workspace),
  });
  // Docker passes the sentinel's host name on to those that share its network. Podman does not.
  if (kind === "podman") request.Hostname ??= plan.compose.services.sentinel.hostname;
  if (name === "ollama" && plan.terms.device) addGpu(request, kind);
  if (name !== "sentinel") addLimits(request, plan.limits);
  if (name === "workbench") await addGroups(request, engine, plan.folders.workspace);
  // Read-only mounts are mapped too, or the lab could not read one that only root may.
  const readOnly = [...plan.mounts.guards, ...plan.mounts.listed].map(({ target }) => target);
  if (name === "workbench" && plan.mapOwners) mapOwners(request, readOnly);
  if (name === "workbench" && plan.image) Object.assign(request, await idleIn(plan.terms.images.workbench ?? ""));
  return request;
}

/** Keeps a foreign image alive, and runs nothing of its own. */
async function idleIn(digest: string): Promise<ContainerCreateOptions> {
  const script = await readText(asset("images/workbench/bin/idle"));
  return {
    Image: digest,
    Entrypoint: ["sh", "-c"],
    Cmd: [script],
    WorkingDir: "/workspace",
    Healthcheck: { Test: ["NONE"] },
  };
}
