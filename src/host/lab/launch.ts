import type { ContainerCreateOptions } from "dockerode";
import { AirlabError, badInput, messageOf } from "../../shared/error.ts";
import { inodeOf, readText } from "../../shared/system/files.ts";
import { asset } from "../assets.ts";
import type { Check } from "../evidence.ts";
import type { Job } from "../job.ts";
import { IMAGE_NAMES, type ImageName } from "../provision/images/names.ts";
import { lastLines } from "../system/program.ts";
import { readComposeFile } from "./compose/compose-file.ts";
import { containerOptions } from "./compose/container-options.ts";
import { type Containers, type RunningLab, removeContainers, runningLab } from "./containers.ts";
import { ifFound } from "./engine/engine.ts";
import { addGpu } from "./engine/gpu.ts";
import { Label } from "./engine/labels.ts";
import { readLog } from "./engine/log.ts";
import { orWithoutGpu } from "./gpu-fallback.ts";
import { emptyFolder } from "./relay/mount.ts";
import { type ContainerFacts, readKernel } from "./seal/facts.ts";
import { readContainers, requireSeal } from "./seal/seal.ts";
import { lockedDigests, requireImages, type Site } from "./site.ts";
import { waitUntilWatching } from "./traffic/client.ts";
import { type Folders, hostUser, prepareVariables } from "./variables.ts";

export interface LaunchOptions {
  project: string;
  folders: Folders;
  labels?: Record<string, string>;
  /** The ids of policy rules to drop. */
  without?: string[];
  /** Any local image, in the workbench's place. */
  image?: string;
  /** False leaves Ollama stopped. */
  ollama?: boolean;
  /** The folder of the relay to a model server: the one way out that the seal then allows. */
  relay?: string;
}

export interface LaunchedLab extends RunningLab {
  /** The digest that each service must run. */
  digests: Record<string, string>;
  facts: ContainerFacts[];
  sealed: Check[];
  device?: "nvidia";
  relay?: string;
}

/** Who root's files belong to inside the lab, where the engine can map them. */
const STAND_IN = { uid: 1000, gid: 1000 };

/** Starts the services of compose.yaml. Nothing starts unless it is sealed, and a failure leaves no container. */
export async function launch(job: Job, site: Site, options: LaunchOptions): Promise<LaunchedLab> {
  await requireImages(site);
  return orWithoutGpu(job, site, (site) => startAsOwner(job, site, options));
}

async function startAsOwner(job: Job, site: Site, options: LaunchOptions): Promise<LaunchedLab> {
  const { engine } = site;
  // Only uid 0 can write root's folders, unless the mount maps owners. Podman can ask for that, on most disks.
  if (engine.kind === "podman" && !engine.isRootless && (await hostUser(options.folders.workspace)).uid === 0) {
    try {
      return await start(job, site, options, true);
    } catch (error) {
      if (!/idmap|mount_setattr|volume (format|option)|invalid option/i.test(messageOf(error))) throw error;
    }
  }
  return start(job, site, options, false);
}

async function start(job: Job, site: Site, options: LaunchOptions, mapOwners: boolean): Promise<LaunchedLab> {
  const { docker } = site.engine;
  const device = options.ollama === false ? undefined : site.lab.config.device;
  const compose = await readComposeFile(site.lab);
  const variables = await prepareVariables(job.home, site, options.folders, mapOwners ? STAND_IN : undefined);
  variables.AIRLAB_WITHOUT = options.without?.join() ?? "";
  variables.AIRLAB_RELAY = options.relay ?? (await emptyFolder(job.home));
  const digests = await lockedDigests(site);
  if (options.image) digests.workbench = await digestOf(site, options.image);

  const containers = {} as Containers;
  try {
    for (const name of IMAGE_NAMES) {
      job.signal.throwIfAborted();
      const request = containerOptions(compose, name, options.project, variables);
      Object.assign(request.Labels ?? {}, options.labels, {
        [Label.home]: job.home.root,
        [Label.workspace]: options.folders.workspace,
        [Label.inode]: await inodeOf(options.folders.workspace),
      });
      // Docker passes the sentinel's host name on to those that share its network. Podman does not.
      if (site.engine.kind === "podman") request.Hostname ??= compose.services.sentinel.hostname;
      if (name === "ollama" && device) addGpu(request, site.engine.kind);
      if (name === "workbench" && mapOwners) mapWritableMounts(request);
      if (name === "workbench" && options.image) Object.assign(request, await idleIn(digests.workbench ?? ""));
      containers[name] = await docker.createContainer(request);
    }
    const facts = await readContainers(containers);
    const { relay } = options;
    requireSeal(facts, digests, relay, device);
    if (relay && !facts.some(({ mounts }) => mounts.some((mount) => mount.hasRelay))) {
      throw badInput(`${compose.file} does not mount the relay.`, "Take compose.yaml from `airlab init`.");
    }

    const lab = runningLab(containers, options.folders.workspace, job.signal);
    const run = async (name: ImageName, ready?: () => Promise<void>) => {
      try {
        await containers[name].start();
        const [kernel] = await Promise.all([readKernel(containers[name], job.signal), ready?.()]);
        Object.assign(facts.find(({ service }) => service === name) ?? {}, { kernel });
      } catch (error) {
        job.signal.throwIfAborted();
        const log = lastLines(await readLog(containers[name]).catch(() => ""));
        const remedy =
          error instanceof AirlabError
            ? error.remedy
            : options.image
              ? "The image needs sh and sleep."
              : "Run `airlab doctor`.";
        throw new AirlabError(`The ${name} container did not start: ${messageOf(error)}\n${log}`.trim(), remedy);
      }
    };
    await run("sentinel", () => waitUntilWatching(lab.boxes.sentinel));
    requireSeal(facts, digests, relay, device);
    const others = [run("workbench"), ...(options.ollama === false ? [] : [run("ollama")])];
    await Promise.allSettled(others);
    await Promise.all(others);
    return { ...lab, digests, facts, relay, device, sealed: requireSeal(facts, digests, relay, device) };
  } catch (error) {
    await removeContainers(containers);
    throw error;
  }
}

async function digestOf({ engine }: Site, reference: string): Promise<string> {
  const image = /^\w[\w./:@-]*$/.test(reference)
    ? await ifFound(engine.docker.getImage(reference).inspect())
    : undefined;
  if (image) return image.Id;
  throw badInput(`The engine has no image named ${reference}.`, "Load it into the engine first. airlab never pulls.");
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

function mapWritableMounts({ HostConfig: host = {} }: ContainerCreateOptions): void {
  const idmap = `idmap=uids=0-${STAND_IN.uid}-1;gids=0-${STAND_IN.gid}-1`;
  host.Binds = host.Mounts?.filter(({ ReadOnly }) => !ReadOnly).map(
    ({ Source, Target }) => `${Source}:${Target}:${idmap}`,
  );
  host.Mounts = host.Mounts?.filter(({ ReadOnly }) => ReadOnly);
}
