import { join, relative } from "node:path";
import { AirlabError } from "../../shared/error.ts";
import { isInside } from "../../shared/system/inside.ts";
import type { Job } from "../job.ts";
import { exclusively } from "../system/mutex.ts";
import { readComposeFile } from "./compose/compose-file.ts";
import { type FoundLab, foundLab, listContainers, type RunningLab, removeAbandoned } from "./containers.ts";
import type { Engine } from "./engine/engine.ts";
import { Label } from "./engine/labels.ts";
import { collectEvents } from "./journal/collect.ts";
import { ensureForwarder } from "./journal/syslog.ts";
import { launch } from "./launch.ts";
import { guardsOf } from "./mounts/guards.ts";
import { findSettings } from "./mounts/settings-files.ts";
import { declaredFolder, ensureRelay, mountsRelay, stopRelay } from "./relay/lasting.ts";
import { retire } from "./retire.ts";
import type { Site } from "./site.ts";
import { hasSettings, isCurrent, lapsedGuards } from "./standing.ts";
import { readNamespace } from "./traffic/client.ts";
import { ownFolders, projectOf, resolveWorkspace } from "./variables.ts";
import { openHistory } from "./workspace-home.ts";

/** The lab that stays up between commands. A home has one. */
export async function findLab(job: Job, engine: Engine): Promise<FoundLab | undefined> {
  return foundLab(job, engine, (await listContainers(engine, job.home)).lasting);
}

/** Where a folder of the host is inside the lab, if the lab sees it. */
export function pathInside(lab: RunningLab, folder: string): string | undefined {
  return isInside(lab.workspace, folder) ? join("/workspace", relative(lab.workspace, folder)) : undefined;
}

/**
 * The lab, started if need be. It sees `chosen`, and keeps that folder until another is chosen.
 * When none ever was, it follows the user to the current folder.
 */
export async function ensureLab(job: Job, site: Site, chosen?: string): Promise<RunningLab> {
  const wanted = await resolveWorkspace(job.home, chosen ?? ".");
  return exclusively(job, "lab", async () => {
    const lab = await findLab(job, site.engine);
    const wasChosen = lab?.isWhole && lab.listed.every(({ Labels }) => !Labels[Label.implicit]);
    const keepsWorkspace = lab?.isWhole && (chosen ? lab.workspace === wanted : wasChosen || pathInside(lab, wanted));
    const isSame = lab && keepsWorkspace && (await isAsAsked(job, site, lab));
    if (lab && isSame && !(await needsNewGuards(job, site, lab))) {
      await Promise.all([ensureRelay(job, site.lab), ensureForwarder(job.home)]);
      return lab;
    }
    if (lab) {
      await requireIdle(lab, keepsWorkspace ? "an older build or other settings" : lab.workspace);
      await retire(job, lab);
    }
    const workspace = lab && keepsWorkspace ? lab.workspace : wanted;
    const labels: Record<string, string> = chosen || (keepsWorkspace && wasChosen) ? {} : { [Label.implicit]: "yes" };
    job.progress({ type: "step", text: `Starting the lab on ${workspace}` });
    await openHistory(job, workspace);
    await ensureRelay(job, site.lab);
    const [folder, url] = [declaredFolder(job.home, site.lab), site.lab.config.server?.url];
    const relay = folder && url ? { folder, url } : undefined;
    const folders = ownFolders(job.home, workspace);
    return launch(job, site, { purpose: "work", project: projectOf(job.home), folders, labels, relay }).catch(
      async (error) => {
        await stopRelay(job.home);
        throw error;
      },
    );
  });
}

async function isAsAsked({ home }: Job, site: Site, lab: FoundLab): Promise<boolean> {
  const hasRelay = mountsRelay(home, lab.listed) === !!declaredFolder(home, site.lab);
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

/** Stops the lab, and lets its programs save their work first. Says whether there was one. */
export function removeLab(job: Job, engine: Engine): Promise<boolean> {
  return exclusively(job, "lab", async () => {
    const { lasting, judging, abandoned } = await listContainers(engine, job.home);
    const labs = await Promise.all([lasting, judging].map((listed) => foundLab(job, engine, listed)));
    await Promise.all(labs.map((lab) => lab && retire(job, lab)));
    await removeAbandoned(engine, abandoned);
    await collectEvents(job, engine);
    return lasting.length > 0;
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
async function requireIdle(lab: FoundLab, runsOn: string): Promise<void> {
  const names = await busyWith(lab);
  if (names.length === 0) return;
  throw new AirlabError(
    `The lab is up on ${runsOn}, and is in use (${names.slice(0, 5).join(", ")}).`,
    "Let that work finish, or run `airlab down`.",
  );
}
