import type { ContainerCreateOptions } from "dockerode";
import { inodeOf, readText } from "../../shared/system/files.ts";
import { asset } from "../assets.ts";
import type { Home } from "../home.ts";
import type { ImageName } from "../provision/images/names.ts";
import type { ComposeFile } from "./compose/compose-file.ts";
import { containerOptions, mountSettings } from "./compose/container-options.ts";
import type { Variables } from "./compose/interpolate.ts";
import type { Engine } from "./engine/engine.ts";
import { addGpu } from "./engine/gpu.ts";
import { Label } from "./engine/labels.ts";
import type { LaunchOptions } from "./launch.ts";
import type { Guard } from "./mounts/guards.ts";
import type { MountPlan } from "./mounts/plan.ts";
import type { SealTerms } from "./seal/analyze.ts";

/** Who root's files belong to inside the lab, where the engine can map them. */
export const STAND_IN = { uid: 1000, gid: 1000 };

/** All that decides what the three containers are. */
export interface LaunchPlan extends LaunchOptions {
  compose: ComposeFile;
  variables: Variables;
  mounts: MountPlan;
  terms: SealTerms;
  spool: string;
  mapOwners: boolean;
}

/** What the engine is asked for, for one service. */
export async function requestFor(
  name: ImageName,
  plan: LaunchPlan,
  kind: Engine["kind"],
  home: Home,
): Promise<ContainerCreateOptions> {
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
  if (name === "workbench" && plan.mapOwners) mapOwners(request, plan.mounts.guards);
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

/** The guards are mapped too, or the lab could not read one that only root may. */
function mapOwners({ HostConfig: host = {} }: ContainerCreateOptions, guards: Guard[]): void {
  const idmap = `idmap=uids=0-${STAND_IN.uid}-1;gids=0-${STAND_IN.gid}-1`;
  const mapped = host.Mounts?.filter(
    ({ ReadOnly, Target }) => !ReadOnly || guards.some(({ target }) => target === Target),
  );
  host.Binds = mapped?.map(({ Source, Target, ReadOnly }) => `${Source}:${Target}:${ReadOnly ? "ro," : ""}${idmap}`);
  host.Mounts = host.Mounts?.filter((mount) => !mapped?.includes(mount));
}
