import { join, resolve } from "node:path";
import type { CoreReader } from "../../../shared/task/cores.ts";
import { type TaskFlags, withFlags } from "../../../shared/task/flags.ts";
import { findTask } from "../../../shared/task/load.ts";
import { type Naming, readOnTrail, type TaskTrail } from "../../../shared/task/naming.ts";
import { isFile } from "../../../shared/task/paths.ts";
import { type TaskSnapshot, takeSnapshot } from "../../../shared/task/snapshot.ts";
import type { Job } from "../../job.ts";
import { requireWithinReach } from "../../lab/approval/task-reach.ts";
import { collectEvents } from "../../lab/journal/collect.ts";
import type { Site } from "../../lab/site.ts";
import { coreReader } from "./read-core.ts";

export interface ReadTask {
  snapshot: TaskSnapshot;
  /** The task's AGENTS.md, if it was asked for and exists. */
  instructions?: Buffer;
  /** Where each file really lay, by the path that the task gave it. */
  places: Map<string, string>;
  /** For reading the task again. */
  readCore?: CoreReader;
}

/** The task that command-line arguments mean, unless a lab could have made it reach outside its workspace. */
export async function readTask(
  job: Job,
  paths: string[],
  { top, forAgent, site, ...flags }: TaskFlags & { top?: string; forAgent?: boolean; site?(): Promise<Site> } = {},
): Promise<ReadTask> {
  const namings: Naming[] = [];
  const places = new Map<string, string>();
  const trail: TaskTrail = { named: (naming) => namings.push(naming), read: (path, real) => places.set(path, real) };
  const readCore = coreReader(job, site);
  const snapshot = takeSnapshot(withFlags(await findTask(paths, top, trail, readCore), flags), trail);
  const notes = join(snapshot.task.folder, "AGENTS.md");
  const instructions = forAgent && isFile(notes) ? readOnTrail(notes, trail) : undefined;
  if (instructions) trail.named({ path: notes, by: [] });
  // Compose may have started a lab since the last command.
  await collectEvents(job);
  await requireWithinReach(
    job.home,
    { paths: (paths.length > 0 ? paths : ["."]).map((path) => resolve(path)), top },
    namings,
    places,
  );
  return { snapshot, instructions, places, readCore };
}
