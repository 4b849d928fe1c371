import { randomBytes } from "node:crypto";
import { AirlabError, badInput, messageOf } from "../../shared/error.ts";
import { OLLAMA_URL } from "../../shared/policy/image.ts";
import type { Canary } from "../../shared/traffic/snapshot.ts";
import type { Check } from "../evidence.ts";
import { isState } from "../home.ts";
import type { Job } from "../job.ts";
import { IMAGE_NAMES, type ImageName } from "../provision/images/names.ts";
import { lastLines } from "../system/program.ts";
import { realPathOf } from "../system/real-path.ts";
import { mappingOwnersIfNeeded, STAND_IN } from "./account.ts";
import { composeGrants } from "./approval/compose-grants.ts";
import { Exposure } from "./approval/exposure.ts";
import { requireGranted } from "./approval/granted.ts";
import { exposeToLab } from "./approval/review.ts";
import { readComposeFile } from "./compose/compose-file.ts";
import { type LaunchPlan, requestFor } from "./container-request.ts";
import { type Containers, type RunningLab, removeContainers, runningLab } from "./containers.ts";
import type { Box } from "./engine/box.ts";
import { type Engine, ifFound } from "./engine/engine.ts";
import { readLog } from "./engine/log.ts";
import { createContainer } from "./engine/shared-layers.ts";
import { orWithoutGpu } from "./gpu-fallback.ts";
import { closeSpool, collectEvents } from "./journal/collect.ts";
import type { Purpose } from "./journal/entry.ts";
import { createSpool, spoolFolder } from "./journal/spool.ts";
import { ensureForwarder } from "./journal/syslog.ts";
import { noteOnLimits, orWithoutLimits, unenforced } from "./limits.ts";
import { type Guard, pinned, requireSameFiles } from "./mounts/guards.ts";
import { planMounts, recordOf } from "./mounts/plan.ts";
import { reportReach } from "./mounts/reach.ts";
import { needsBridge } from "./relay/bridge.ts";
import { emptyFolder } from "./relay/folders.ts";
import type { SealTerms } from "./seal/analyze.ts";
import { type ContainerFacts, readKernel } from "./seal/facts.ts";
import { readContainers, requireSeal } from "./seal/seal.ts";
import { lockedDigests, requireImages, type Site } from "./site.ts";
import { waitUntilWatching } from "./traffic/client.ts";
import { type Folders, prepareVariables } from "./variables.ts";

export interface LaunchOptions {
  purpose: Purpose;
  project: string;
  folders: Folders;
  labels?: Record<string, string>;
  /** The ids of policy rules to drop. */
  without?: string[];
  /** Any local image, in the workbench's place. */
  image?: string;
  /** False leaves Ollama stopped. */
  ollama?: boolean;
  /** The relay to a model server: the one way out that the seal then allows. */
  relay?: { folder: string; url: string };
}

export interface LaunchedLab extends RunningLab {
  terms: SealTerms;
  facts: ContainerFacts[];
  sealed: Check[];
  spool: string;
  /** Tries that were made on purpose, and that the journal leaves out. */
  canaries: Canary[];
}

/** Starts the services of compose.yaml. Nothing starts unless it is sealed, and a failure leaves no container. */
export async function launch(job: Job, site: Site, options: LaunchOptions): Promise<LaunchedLab> {
  const { engine, lab } = site;
  await requireImages(site);
  const compose = await readComposeFile(lab);
  await requireGranted(job.home, lab, composeGrants(compose, new Exposure(job.home)));
  const images = await lockedDigests(site);
  if (options.image) images.workbench = await digestOf(engine, options.image);

  const { purpose, relay, folders } = options;
  const startWith = async (device: SealTerms["device"], limits: LaunchPlan["limits"], mapOwners: boolean) => {
    const variables = await prepareVariables(job.home, site, folders, mapOwners ? STAND_IN : undefined);
    variables.AIRLAB_WITHOUT = options.without?.join() ?? "";
    variables.AIRLAB_RELAY = relay?.folder ?? (await emptyFolder(job.home));
    const spool = spoolFolder(job.home, randomBytes(6).toString("hex"));
    const mounts = await planMounts(job, { lab, compose, variables, spool, purpose, isThorough: true });
    const workspace = isState(job.home, realPathOf(folders.workspace)) ? undefined : folders.workspace;
    await createSpool(spool, recordOf(site, compose, mounts, { purpose, workspace, relay }));
    const terms = { images, mounts: mounts.all, relay: relay?.folder, device };
    return start(job, site, { ...options, compose, variables, mounts, terms, spool, mapOwners, limits });
  };
  return orWithoutGpu(job, options.ollama === false ? undefined : lab.config.device, (device) =>
    orWithoutLimits(lab.config.limits, (limits) =>
      mappingOwnersIfNeeded(engine, folders.workspace, (mapOwners) => startWith(device, limits, mapOwners)),
    ),
  );
}

async function start(job: Job, { engine, lab: labFile }: Site, plan: LaunchPlan): Promise<LaunchedLab> {
  const { terms, relay, spool, mounts } = plan;
  const containers = {} as Containers;
  try {
    // An engine in a virtual machine numbers the files anew.
    const pins = needsBridge(engine) ? [] : await pinsOf(job, plan);
    for (const name of IMAGE_NAMES) {
      job.signal.throwIfAborted();
      containers[name] = await createContainer(job.home, engine, await requestFor(name, plan, engine, job.home));
    }
    const facts = await readContainers(containers);
    requireSeal(facts, terms);
    if (relay && !facts.some(({ mounts }) => mounts.some((mount) => mount.hasRelay))) {
      throw badInput(`${plan.compose.file} does not mount the relay.`, "Take compose.yaml from `airlab init`.");
    }

    const lab = runningLab(containers, plan.folders.workspace, job.signal);
    const run = async (name: ImageName, ready?: () => Promise<unknown>) => {
      try {
        await containers[name].start();
        const [kernel] = await Promise.all([readKernel(containers[name], job.signal), ready?.()]);
        Object.assign(facts.find(({ service }) => service === name) ?? {}, { kernel });
      } catch (error) {
        job.signal.throwIfAborted();
        const log = lastLines(await readLog(containers[name]).catch(() => ""));
        const usual = plan.image ? "The image needs sh and sleep." : "Run `airlab doctor`.";
        const remedy = error instanceof AirlabError ? error.remedy : usual;
        throw new AirlabError(`The ${name} container did not start: ${messageOf(error)}\n${log}`.trim(), remedy);
      }
    };
    await run("sentinel", () => waitUntilWatching(lab.boxes.sentinel));
    requireSeal(facts, terms);
    await exposeToLab(job.home, labFile, mounts);
    const hasGateway = !plan.compose.services.ollama.command;
    const others = [
      run("workbench", async () => {
        const [lapsed] = await Promise.all([
          unenforced(lab.boxes.workbench, labFile.config.limits),
          requireSameFiles(lab.boxes.workbench, pins, plan.image !== undefined),
          plan.purpose === "work" && reportReach(job, engine, lab, mounts.links),
        ]);
        for (const text of noteOnLimits(lapsed)) job.progress({ type: "notice", text });
      }),
      ...(plan.ollama === false ? [] : [run("ollama", async () => hasGateway && waitForGateway(lab.boxes.ollama))]),
    ];
    await Promise.allSettled(others);
    await Promise.all(others);
    const sealed = requireSeal(facts, terms);
    await Promise.all([collectEvents(job), ensureForwarder(job.home)]);
    return { ...lab, terms, facts, sealed, spool, canaries: [] };
  } catch (error) {
    await removeContainers(containers);
    await closeSpool(job, spool);
    throw error;
  }
}

/** The mounts whose sources lie where another lab may write, each with the file that it must show. */
async function pinsOf({ home }: Job, { mounts, folders }: LaunchPlan): Promise<Guard[]> {
  const workspace = mounts.all.filter(
    ({ source, target }) =>
      target === "/workspace" && source === folders.workspace && !isState(home, realPathOf(source)),
  );
  return [...(await Promise.all([...workspace, ...mounts.listed].map(pinned))), ...mounts.guards];
}

/** The gateway listens within moments, and holds the first requests until Ollama answers. This sends it nothing. */
async function waitForGateway(ollama: Box): Promise<void> {
  const port = Number(new URL(OLLAMA_URL).port).toString(16).toUpperCase();
  const wait = `until grep -q ':${port} 00000000:0000 0A' /proc/net/tcp; do sleep 0.02; done`;
  const { exitCode } = await ollama.run(["sh", "-c", wait], { timeoutMs: 120_000 });
  if (exitCode !== 0) throw new Error("its gateway does not listen.");
}

async function digestOf(engine: Engine, reference: string): Promise<string> {
  const image = /^\w[\w./:@-]*$/.test(reference)
    ? await ifFound(engine.docker.getImage(reference).inspect())
    : undefined;
  if (image) return image.Id;
  throw badInput(`The engine has no image named ${reference}.`, "Load it into the engine first. airlab never pulls.");
}
