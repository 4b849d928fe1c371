import { AirlabError, Exit } from "../../../shared/error.ts";
import type { Job } from "../../job.ts";
import { writeJournal } from "../../lab/journal/append.ts";
import { writeBuildRecord } from "../../provision/images/record.ts";
import { activate } from "./activate.ts";
import { requirePolicyKept } from "./keep-policy.ts";
import type { Machine } from "./machine.ts";
import { leaveOneLab } from "./one-lab.ts";
import { sizeOf } from "./place-file.ts";
import { installing } from "./system.ts";
import { placeOf, readInstalled } from "./versions.ts";

/** Makes the previous version current again. The one that it replaces becomes the previous. */
export function rollBack(job: Job, machine: Machine): Promise<{ version: string; replaced: string }> {
  return installing(job, async () => {
    const installed = await readInstalled(job.home);
    const { current, previous } = installed;
    const remedy = "Install that version's bundle, with --allow-older.";
    if (!current || !previous?.record) throw new AirlabError("There is no previous version.", remedy, Exit.no);
    await requirePolicyKept(job.home, previous.manifest);
    const lost = (what: string) => new AirlabError(`The previous version, ${previous.id}, has lost ${what}.`, remedy);

    for (const file of previous.manifest.files) {
      const place = placeOf(job.home, previous, file);
      if ((await sizeOf(place)) !== previous.manifest.objects[file.hash]?.bytes) throw lost(place);
    }
    await leaveOneLab(job, previous.manifest);
    await machine.loadImages(job, previous, () => Promise.reject(lost("its images")));
    await writeBuildRecord(job.home, previous.manifest.build);
    await activate(job.home, previous, previous.record, installed);
    await writeJournal(job, { kind: "rollback", version: previous.id, replaced: current.id });
    return { version: previous.id, replaced: current.id };
  });
}
