import { AirlabError, messageOf } from "../../../shared/error.ts";
import type { Check } from "../../evidence.ts";
import type { Job } from "../../job.ts";
import { openLab } from "../../provision/lab-file/lab-file.ts";
import { requireProcessor } from "../../provision/lab-file/target.ts";
import { packagesOf, requireFreshLock, setsOf } from "../../provision/lock/lock-file.ts";
import { requireModels } from "../../provision/models/inventory.ts";
import { stateInStore } from "../../provision/packages/store.ts";
import { freeBytes, requireSpace } from "../../system/space.ts";
import { formatBytes } from "../../text/bytes.ts";
import { requireApproved } from "../approval/review.ts";
import type { RunningLab } from "../containers.ts";
import { describeEngine } from "../engine/engine.ts";
import { findEngine } from "../engine/find-engine.ts";
import { requireWholeJournal } from "../journal/verify.ts";
import { findLabs, labFor } from "../projects.ts";
import { readSeal } from "../seal/running.ts";
import { BrokenSeal } from "../seal/seal.ts";
import { openSite, requireImages } from "../site.ts";
import { withThrowawayLab } from "../throwaway.ts";
import { resolveWorkspace } from "../variables.ts";
import { diagnoseGpu } from "./gpu.ts";
import { tryWorkspace } from "./workspace.ts";

const WORKING_BYTES = 1e9;

/** Tries each thing that the lab depends on, in order. A check that needs a failed one is left out. */
export async function diagnose(job: Job, labFile?: string, workspace?: string): Promise<Check[]> {
  const checks: Check[] = [];
  async function check<T>(
    id: string,
    title: string,
    find: () => Promise<T>,
    describe: (found: T) => string,
  ): Promise<T | undefined> {
    try {
      const found = await find();
      checks.push({ id, title, ok: true, detail: describe(found) });
      return found;
    } catch (error) {
      job.signal.throwIfAborted();
      checks.push({
        id,
        title,
        ok: false,
        detail: messageOf(error),
        remedy: error instanceof AirlabError ? error.remedy : undefined,
      });
      return undefined;
    }
  }

  const room = () => requireSpace(job.home.root, WORKING_BYTES, "the lab").then(() => freeBytes(job.home.root));
  await check("disk", "Disk", room, (free) => `${formatBytes(free)} free in ${job.home.root}`);
  await check(
    "journal",
    "Journal",
    () => requireWholeJournal(job),
    ({ seq }) => `whole, up to entry ${seq}`,
  );
  const lab = await check(
    "lab",
    "Lab file",
    async () => requireApproved(job, await openLab(labFile, undefined, workspace)),
    ({ file }) => file,
  );
  const lock =
    lab &&
    (await check(
      "lock",
      "Lock",
      () => requireFreshLock(lab),
      () => "matches the lab file",
    ));
  const engine = await check(
    "engine",
    "Engine",
    () => findEngine(job, lock),
    (found) => `${describeEngine(found)} at ${found.address}`,
  );
  if (!lab || !lock) return checks;
  await check(
    "processor",
    "Processor",
    () => requireProcessor(lab.config),
    () => "can run this lab's OpenCode",
  );
  await check(
    "models",
    "Models",
    () => requireModels(job.home, lab),
    (names) => names.join(", ") || "none in the store",
  );

  const built = async () => {
    const site = await openSite(job, lab);
    await requireImages(site);
    return site;
  };
  const site = engine && (await check("images", "Images", built, ({ build }) => `built, ${formatBytes(build.bytes)}`));
  if (!site) {
    // Only a lab that is still to be built needs packages.
    const hashes = new Set(setsOf(lock).flatMap((set) => packagesOf(lock, set).map(({ hash }) => hash)));
    await check(
      "store",
      "Packages",
      () => requireStore(job, hashes),
      () => `all ${hashes.size} are in the store`,
    );
    return checks;
  }

  const checkGpu = async (running: RunningLab) => {
    if (lab.config.device) checks.push(await diagnoseGpu(running));
  };
  const labs = await findLabs(job, site.engine);
  const writes = async () => {
    const folder = await resolveWorkspace(job.home, workspace ?? ".");
    return tryWorkspace(job, site, labFor(labs, folder, workspace !== undefined)?.workspace ?? folder);
  };
  await check("workspace", "Workspace", writes, (text) => text);
  const starts = async () => {
    const [latest] = labs;
    if (!latest) {
      await withThrowawayLab(job, site, {}, checkGpu);
      return "down; a trial lab started, sealed and watched";
    }
    for (const running of labs) {
      if (!running.isWhole) {
        const remedy = "Run `airlab up` there, or `airlab down`.";
        throw new AirlabError(`A container has stopped, or the workspace is gone: ${running.workspace}.`, remedy);
      }
      const { checks: sealed } = await readSeal(job, running, site);
      if (sealed.some(({ ok }) => !ok)) throw new BrokenSeal(sealed);
    }
    await checkGpu(latest);
    return `up and sealed, on ${labs.map((running) => running.workspace).join(", ")}`;
  };
  await check("running", "Lab", starts, (text) => text);
  return checks;
}

async function requireStore(job: Job, hashes: Set<string>): Promise<void> {
  let lacking = 0;
  for (const hash of hashes) if ((await stateInStore(job.home, hash)) !== "present") lacking++;
  if (lacking === 0) return;
  throw new AirlabError(`${lacking} of ${hashes.size} are missing or damaged.`, "Run `airlab setup` with a network.");
}
