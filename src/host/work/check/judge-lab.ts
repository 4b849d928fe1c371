import { mkdir, readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { hashOf, splitHash } from "../../../shared/system/hash.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { readComposeFile } from "../../lab/compose/compose-file.ts";
import { foundLab, listContainers, type RunningLab } from "../../lab/containers.ts";
import { JUDGE_OWNER, Label } from "../../lab/engine/labels.ts";
import { busyWith } from "../../lab/lasting.ts";
import { launch } from "../../lab/launch.ts";
import { retire } from "../../lab/retire.ts";
import type { Site } from "../../lab/site.ts";
import { hasSettings, isCurrent } from "../../lab/standing.ts";
import { projectOf } from "../../lab/variables.ts";
import { exclusively } from "../../system/mutex.ts";

const OWN_CACHES = 3;
const IN_USE_MS = 3_600_000;

/** The HOME of every check whose simulations can be kept from writing it. */
export async function sharedCache(home: Home): Promise<string> {
  await mkdir(join(home.judge, "home"), { recursive: true, mode: 0o700 });
  return join(home.judge, "home");
}

/**
 * A HOME that only this task, with these protected files, ever gets. Whatever they do to it, they could as well do to
 * the verdict, and an editable file may not touch a file at all.
 */
export async function ownCache(home: Home, { task, files }: TaskSnapshot): Promise<string> {
  const isHarmless = (name: string) => task.edit.includes(name) && !task.testbench.includes(name);
  const hashes = [...files].map(([name, content]) => (isHarmless(name) ? name : [name, hashOf(content)]));
  const parent = join(home.judge, "tasks");
  const own = join(parent, splitHash(hashOf(JSON.stringify([task, hashes]))).hex);
  await mkdir(own, { recursive: true, mode: 0o700 });
  await utimes(own, new Date(), new Date());
  const paths = (await readdir(parent)).map((name) => join(parent, name));
  const all = await Promise.all(paths.map(async (path) => ({ path, used: (await stat(path)).mtimeMs })));
  for (const { path, used } of all.sort((a, b) => b.used - a.used).slice(OWN_CACHES)) {
    if (Date.now() - used > IN_USE_MS) await rm(path, { recursive: true, force: true }).catch(() => {});
  }
  return own;
}

/** While the user's lab is up, a second one stays up for `check`. It has no workspace, and no agent enters it. */
export function findJudgeLab(job: Job, site: Site): Promise<RunningLab | undefined> {
  const { home } = job;
  return exclusively(job, "lab", async () => {
    const { lasting, judging } = await listContainers(site.engine, home);
    if (!lasting.some(({ State }) => State === "running")) return undefined;
    const found = await foundLab(job, site.engine, judging, ["sentinel", "workbench"]);
    if (found && hasSettings(found, site, await readComposeFile(site.lab)) && (await isCurrent(found, site)))
      return found;
    if (found && (await busyWith(found)).length > 0) return undefined;
    if (found) await retire(job, found);

    const folders = {
      history: await sharedCache(home),
      workspace: join(home.judge, "empty"),
      models: join(home.judge, "models"),
    };
    await mkdir(folders.workspace, { recursive: true });
    const labels = { [Label.owner]: JUDGE_OWNER };
    return launch(job, site, { purpose: "judge", project: `${projectOf(home)}-judge`, folders, labels, ollama: false });
  });
}
