import { join, relative } from "node:path";
import { AirlabError } from "../../shared/error.ts";
import { exists } from "../../shared/system/files.ts";
import { isInside } from "../../shared/system/inside.ts";
import type { Job } from "../job.ts";
import { withAdditions } from "../provision/lab-file/lab-file.ts";
import { exclusively } from "../system/mutex.ts";
import { requireApproved } from "./approval/review.ts";
import { readComposeFile } from "./compose/compose-file.ts";
import { type FoundLab, foundLab, listContainers, type RunningLab, removeAbandoned } from "./containers.ts";
import type { Engine } from "./engine/engine.ts";
import { Label } from "./engine/labels.ts";
import { takeOnGroups } from "./engine/private-engine.ts";
import { collectEvents } from "./journal/collect.ts";
import { ensureForwarder } from "./journal/syslog.ts";
import { launch } from "./launch.ts";
import { guardsOf } from "./mounts/guards.ts";
import { findSettings } from "./mounts/settings-files.ts";
import { findLabs, labAround, labFor, markUsed, wasChosen } from "./projects.ts";
import { claimFolder, declaredFolder, relayFolderOf } from "./relay/folders.ts";
import { ensureRelay, stopRelay } from "./relay/lasting.ts";
import { retire } from "./retire.ts";
import type { Site } from "./site.ts";
import { hasSettings, isCurrent, lapsedGuards } from "./standing.ts";
import { readNamespace } from "./traffic/client.ts";
import { ownFolders, projectOf, resolveWorkspace } from "./variables.ts";
import { openHistory } from "./workspace-home.ts";

/** Where a folder of the host is inside the lab, if the lab sees it. */
export function pathInside(lab: RunningLab, folder: string): string | undefined {
  return isInside(lab.workspace, folder) ? join("/workspace", relative(lab.workspace, folder)) : undefined;
}

/** The lab of `chosen`, or else the one that `labFor` picks, or else one on the current folder; started if need be. */
export async function ensureLab(job: Job, opened: Site, chosen?: string): Promise<RunningLab> {
  const { home } = job;
  const wanted = await resolveWorkspace(home, chosen ?? ".");
  return exclusively(job, "lab", async () => {
    const labs = await findLabs(job, opened.engine);
    const lab = labFor(labs, wanted, chosen !== undefined);
    const workspace = lab?.workspace ?? wanted;
    // From outside a project, the command has not seen what that project adds.
    const site = { ...opened, lab: await requireApproved(job, await withAdditions(opened.lab, workspace)) };
    if (lab?.isWhole && (await isAsAsked(job, site, lab)) && !(await needsNewGuards(job, site, lab))) {
      await openHistory(job, workspace);
      await Promise.all([ensureRelay(job, site.lab), ensureForwarder(home), markUsed(home, workspace)]);
      return lab;
    }
    const folder = await claimFolder(home, site.lab);
    // A server that its lab file no longer names gets no more prompts, even from a lab that is too busy to restart.
    if (!folder) await ensureRelay(job, site.lab);
    await makeWay(job, labs, workspace, (other) => {
      // Its prompts would go to this lab's server.
      return !!folder && relayFolderOf(other.listed) === folder && other.spool?.record.file !== site.lab.file;
    });
    const labels: Record<string, string> = chosen || (lab && wasChosen(lab)) ? {} : { [Label.implicit]: "yes" };
    job.progress({ type: "step", text: `Starting the lab on ${workspace}` });
    await openHistory(job, workspace);
    await takeOnGroups(job, site.engine);
    await ensureRelay(job, site.lab);
    const url = site.lab.config.server?.url;
    const relay = folder && url ? { folder, url } : undefined;
    const [project, folders] = [projectOf(home, workspace), ownFolders(home, workspace)];
    const started = await launch(job, site, { purpose: "work", project, folders, labels, relay }).catch(
      async (error) => {
        await closeRelay(folder, await findLabs(job, site.engine).catch(() => []));
        throw error;
      },
    );
    await markUsed(home, workspace);
    return started;
  });
}

/** Ends the labs that a new one on `workspace` replaces, and any idle one whose folder is gone. */
async function makeWay(
  job: Job,
  labs: FoundLab[],
  workspace: string,
  clashes: (lab: FoundLab) => boolean,
): Promise<void> {
  const going = labs.filter((lab) => lab.workspace === workspace || clashes(lab));
  for (const lab of going) await requireIdle(lab);
  for (const lab of labs.filter((each) => !going.includes(each)))
    if (!(await exists(lab.workspace)) && (await busyWith(lab)).length === 0) going.push(lab);
  await retireAmong(job, labs, going);
}

async function retireAmong(job: Job, labs: FoundLab[], going: FoundLab[]): Promise<void> {
  const staying = labs.filter((lab) => !going.includes(lab));
  for (const { listed } of going) await closeRelay(relayFolderOf(listed), staying);
  await Promise.all(going.map((lab) => retire(job, lab)));
}

async function closeRelay(folder: string | undefined, staying: FoundLab[]): Promise<void> {
  if (folder && !staying.some(({ listed }) => relayFolderOf(listed) === folder)) await stopRelay(folder);
}

async function isAsAsked({ home }: Job, site: Site, lab: FoundLab): Promise<boolean> {
  const hasRelay = relayFolderOf(lab.listed) === declaredFolder(home, site.lab);
  return hasRelay && hasSettings(lab, site, await readComposeFile(site.lab)) && isCurrent(lab, site);
}

/** Only a new start can mount them again, and that waits until no work is going on. */
async function needsNewGuards(job: Job, site: Site, lab: FoundLab): Promise<boolean> {
  const { paths } = await findSettings(lab.workspace, site.lab, false, () => false);
  const mount = { service: "workbench", source: lab.workspace, target: "/workspace", writable: true };
  const lapsed = lapsedGuards(lab, guardsOf(mount, paths));
  if (lapsed.length === 0) return false;
  if ((await busyWith(lab)).length === 0) return true;
  job.progress({
    type: "notice",
    text: `Until its work ends and it restarts, the lab may be able to write ${lapsed.join(", ")}.`,
  });
  return false;
}

/** Stops the lab that has a folder, or every lab, and lets its programs save their work first. Names the workspaces. */
export function removeLabs(job: Job, engine: Engine, folder?: string): Promise<{ stopped: string[]; left: string[] }> {
  return exclusively(job, "lab", async () => {
    const labs = await findLabs(job, engine);
    const going = folder === undefined ? labs : [labAround(labs, folder) ?? []].flat();
    const left = labs.filter((lab) => !going.includes(lab));
    const { judging, abandoned } = await listContainers(engine, job.home);
    const judge = left.length === 0 ? await foundLab(job, engine, judging) : undefined;
    await Promise.all([retireAmong(job, labs, going), judge && retire(job, judge)]);
    await removeAbandoned(engine, abandoned);
    await collectEvents(job, engine);
    return { stopped: going.map(({ workspace }) => workspace), left: left.map(({ workspace }) => workspace) };
  });
}

/** The names of the programs that someone started in the workbench. */
export async function busyWith(lab: RunningLab): Promise<string[]> {
  const namespace = await readNamespace(lab.boxes.sentinel).catch(() => undefined);
  const isOwn = (command: string) => /\/opt\/airlab\/bin\/idle$|^sleep 2147483647$/.test(command);
  const busy =
    namespace?.processes.filter(({ container, command }) => container === "workbench" && !isOwn(command)) ?? [];
  return [...new Set(busy.map(({ process }) => process))];
}

/** A restart would end someone's session or simulation. */
async function requireIdle(lab: FoundLab): Promise<void> {
  const names = await busyWith(lab);
  if (names.length === 0) return;
  throw new AirlabError(
    `The lab on ${lab.workspace} has an older build or other settings, and is in use (${names.slice(0, 5).join(", ")}).`,
    "Let that work finish, or run `airlab down`.",
  );
}
