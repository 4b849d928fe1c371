import { AirlabError, Exit } from "../../../shared/error.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Job } from "../../job.ts";
import { findRunningEngine } from "../../lab/engine/find-engine.ts";
import { busyWith, removeLabs } from "../../lab/lasting.ts";
import { findLabs } from "../../lab/projects.ts";
import type { Manifest } from "../bundle/manifest.ts";
import { servesTeams } from "./system.ts";

/** A version that knows of only one lab in a home would take several for that one, and could stop a busy one. */
export async function leaveOneLab(job: Job, manifest: Manifest): Promise<void> {
  const engine = servesTeams(manifest) ? undefined : await findRunningEngine(job);
  const labs = engine ? await findLabs(job, engine) : [];
  if (!engine || labs.length < 2) return;
  const programs = await Promise.all(labs.map(busyWith));
  const busy = labs.filter((_, at) => programs[at]?.length);
  const knows = `The airlab of version ${manifest.version} knows of only one lab`;
  if (busy.length > 1)
    throw new AirlabError(`${knows}, and ${busy.length} are in use.`, "Let that work finish.", Exit.no);
  for (const { workspace } of labs.filter((lab) => lab !== (busy[0] ?? labs[0]))) {
    job.progress({ type: "notice", text: `${knows}, so the idle one on ${printable(workspace)} goes down.` });
    await removeLabs(job, engine, workspace);
  }
}
