import { AirlabError } from "../../shared/error.ts";
import type { Job } from "../job.ts";
import { idInEngine } from "../provision/images/load.ts";
import { planBuild } from "../provision/images/plan.ts";
import { type BuildRecord, readBuildRecord } from "../provision/images/record.ts";
import type { Lab } from "../provision/lab-file/lab-file.ts";
import { type Lock, requireFreshLock } from "../provision/lock/lock-file.ts";
import { requireApproved } from "./approval/review.ts";
import { type Engine, ifFound } from "./engine/engine.ts";
import { findEngine } from "./engine/find-engine.ts";

/** A lab that has been built, and the engine that holds its images. */
export interface Site {
  lab: Lab;
  lock: Lock;
  build: BuildRecord;
  engine: Engine;
}

/** What a command uses, if not the whole lab. The source of any other library may have changed since it was locked. */
export interface Needs {
  libraries: string[];
}

export async function openSite(job: Job, lab: Lab, needs?: Needs): Promise<Site> {
  const built = await openBuilt(job, lab, needs);
  return { ...built, engine: await findEngine(job, built.lock) };
}

/** The same, for work that needs no engine. */
export async function openBuilt(job: Job, lab: Lab, needs?: Needs): Promise<Omit<Site, "engine">> {
  const lock = await requireFreshLock(await requireApproved(job, lab), ({ kind, name }, source) => {
    if (kind !== "library" || !needs || needs.libraries.includes(name)) return false;
    const text = `The lab has the library ${name} as it was before ${source} changed. \`airlab setup\` rebuilds that alone.`;
    job.progress({ type: "notice", text });
    return true;
  });
  const build = await readBuildRecord(job.home, (await planBuild(job.home, lab, lock)).key);
  if (!build)
    throw new AirlabError(
      "This lab has not been built, or has changed since.",
      job.home.system
        ? "Use the installed lab. A lab.yaml with no lock beside it can add `mounts` and `limits` to that."
        : "Run `airlab setup`, or `airlab build`.",
    );
  return { lab, lock, build };
}

export async function requireImages({ engine, build }: Pick<Site, "engine" | "build">): Promise<void> {
  for (const { tag } of Object.values(build.images)) {
    if (await ifFound(engine.docker.getImage(tag).inspect())) continue;
    throw new AirlabError(`The engine does not have ${tag}.`, "Run `airlab build`.");
  }
}

/** The id of the image that each service must run. */
export async function lockedDigests({
  engine,
  build,
}: Pick<Site, "engine" | "build">): Promise<Record<string, string>> {
  const ids = Object.entries(build.images).map(async ([name, image]) => [
    name,
    (await idInEngine(engine, image)) ?? image.digest,
  ]);
  return Object.fromEntries(await Promise.all(ids));
}
