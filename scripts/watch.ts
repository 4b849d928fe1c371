import { resolve } from "node:path";
import { Command } from "commander";
import type { RunningLab } from "../src/host/lab/containers.ts";
import { findRunningEngine } from "../src/host/lab/engine/find-engine.ts";
import { followLog } from "../src/host/lab/engine/log.ts";
import { findLabs, labAround } from "../src/host/lab/projects.ts";
import { parseLogLine } from "../src/host/lab/traffic/client.ts";
import { describeAttempt } from "../src/host/lab/traffic/describe-attempt.ts";
import { realPathOf } from "../src/host/system/real-path.ts";
import { AirlabError, Exit } from "../src/shared/error.ts";
import { printable } from "../src/shared/text/printable.ts";
import type { NetworkAttempt } from "../src/shared/traffic/snapshot.ts";
import { action } from "./common/action.ts";

export default new Command("watch")
  .description("show network attempts as they happen, in every lab or in that of --workspace, until Ctrl-C")
  .action(
    action(async ({ job, options: { json, workspace } }) => {
      const engine = await findRunningEngine(job);
      const all = (engine ? await findLabs(job, engine) : []).filter(({ isWhole }) => isWhole);
      const labs = workspace === undefined ? all : [labAround(all, realPathOf(resolve(workspace))) ?? []].flat();
      if (labs.length === 0) throw new AirlabError("The lab is not up.", "Run `airlab up`.");
      job.progress({ type: "step", text: "Watching. Each distinct attempt since a lab came up is shown once." });
      const attempts: NetworkAttempt[] = [];
      async function follow(lab: RunningLab): Promise<void> {
        for await (const line of await followLog(lab.containers.sentinel, job.signal)) {
          const attempt = parseLogLine(line);
          if (!attempt) continue;
          attempts.push(attempt);
          const place = labs.length > 1 ? `; on ${printable(lab.workspace)}` : "";
          (json ? console.error : console.log)(
            `${new Date(attempt.first).toTimeString().slice(0, 8)}  ${describeAttempt(attempt)}${place}`,
          );
        }
        if (!job.signal.aborted)
          job.progress({ type: "notice", text: `The sentinel has stopped, on ${printable(lab.workspace)}.` });
      }
      await Promise.all(labs.map(follow));
      return {
        json: { attempts },
        exitCode: attempts.length > 0 ? Exit.no : job.signal.aborted ? Exit.yes : Exit.couldNotRun,
      };
    }),
  );
