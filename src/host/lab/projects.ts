import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ifPresent } from "../../shared/system/files.ts";
import { isInside } from "../../shared/system/inside.ts";
import type { Home } from "../home.ts";
import type { Job } from "../job.ts";
import { type FoundLab, foundLab, listContainers } from "./containers.ts";
import type { Engine } from "./engine/engine.ts";
import { Label } from "./engine/labels.ts";
import { workspaceFolder } from "./workspace-home.ts";

// A home has one lab that stays up for each workspace. This finds them, and the one that a command means.

const markOf = (home: Home, workspace: string): string => join(workspaceFolder(home, workspace), "used");

export const markUsed = (home: Home, workspace: string): Promise<void> => writeFile(markOf(home, workspace), "\n");

/** The labs that stay up between commands, the one last used first. */
export async function findLabs(job: Job, engine: Engine): Promise<FoundLab[]> {
  const { lasting } = await listContainers(engine, job.home);
  const projects = new Set(lasting.map(({ Labels }) => Labels[Label.project]));
  const labs: { lab: FoundLab; used: number }[] = [];
  for (const project of projects) {
    const listed = lasting.filter(({ Labels }) => Labels[Label.project] === project);
    const lab = await foundLab(job, engine, listed);
    if (!lab) continue;
    const marked = (await ifPresent(stat(markOf(job.home, lab.workspace))))?.mtimeMs ?? 0;
    labs.push({ lab, used: Math.max(marked, ...listed.map(({ Created }) => 1000 * Created)) });
  }
  return labs.sort((a, b) => b.used - a.used).map(({ lab }) => lab);
}

/** Whether its workspace was named, and not taken from the current folder. */
export const wasChosen = ({ listed }: FoundLab): boolean => listed.every(({ Labels }) => !Labels[Label.implicit]);

/** The lab whose workspace is the innermost that holds a folder. */
export function labAround(labs: FoundLab[], folder: string): FoundLab | undefined {
  return labs
    .filter(({ workspace }) => workspace && isInside(workspace, folder))
    .sort((a, b) => b.workspace.length - a.workspace.length)[0];
}

/** The lab that a command works in. Outside every workspace, that is the chosen one that was last used. */
export function labFor(labs: FoundLab[], folder: string, isChosen: boolean): FoundLab | undefined {
  if (isChosen) return labs.find(({ workspace }) => workspace === folder);
  const whole = labs.filter(({ isWhole }) => isWhole);
  return labAround(whole, folder) ?? whole.find(wasChosen);
}
