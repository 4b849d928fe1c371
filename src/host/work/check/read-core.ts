import { join } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import { hashOf, splitHash } from "../../../shared/system/hash.ts";
import { ASK_FUSESOC, type CoreReader, coreAnswer } from "../../../shared/task/cores.ts";
import type { Job } from "../../job.ts";
import { openSite, type Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { openLab } from "../../provision/lab-file/lab-file.ts";
import { parseStored } from "../../text/stored-json.ts";

/** Asks FuseSoC, in a lab of its own. The answer is kept until a core changes. */
export function coreReader(job: Job, site = async (): Promise<Site> => openSite(job, await openLab())): CoreReader {
  return async (question) => {
    const input = JSON.stringify(question);
    const file = join(job.home.judge, "cores", `1-${splitHash(hashOf(input)).hex}.json`);
    const kept = await ifPresent(readText(file));
    if (kept) return parseStored(kept, coreAnswer, file, "Delete it, and run this again.");

    job.progress({ type: "step", text: `Asking FuseSoC for the target ${question.target}` });
    const { exitCode, stdout, stderr } = await withThrowawayLab(
      job,
      await site(),
      { purpose: "check", ollama: false },
      ({ boxes }) => boxes.workbench.run(ASK_FUSESOC, { input }),
    );
    if (exitCode !== 0) throw new AirlabError(`FuseSoC stopped: ${stderr.slice(-500)}`, "Run `airlab build`.");
    const answer = coreAnswer.parse(JSON.parse(stdout));
    if (!("error" in answer)) await writeAtomically(file, stdout, 0o600);
    return answer;
  };
}
