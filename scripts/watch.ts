import { Command } from "commander";
import { findRunningEngine } from "../src/host/lab/engine/find-engine.ts";
import { followLog } from "../src/host/lab/engine/log.ts";
import { findLab } from "../src/host/lab/lasting.ts";
import { parseLogLine } from "../src/host/lab/traffic/client.ts";
import { describeAttempt } from "../src/host/lab/traffic/describe-attempt.ts";
import { AirlabError, Exit } from "../src/shared/error.ts";
import type { NetworkAttempt } from "../src/shared/traffic/snapshot.ts";
import { action } from "./common/action.ts";

export default new Command("watch").description("show the lab's attempts as they happen, until Ctrl-C").action(
  action(async ({ job, options }) => {
    const engine = await findRunningEngine(job);
    const lab = engine && (await findLab(job, engine));
    if (!lab?.isWhole) throw new AirlabError("The lab is not up.", "Run `airlab up`.");
    job.progress({ type: "step", text: "Watching. Each distinct attempt since the lab came up is shown once." });
    const attempts: NetworkAttempt[] = [];
    for await (const line of await followLog(lab.containers.sentinel, job.signal)) {
      const attempt = parseLogLine(line);
      if (!attempt) continue;
      attempts.push(attempt);
      (options.json ? console.error : console.log)(
        `${new Date(attempt.first).toTimeString().slice(0, 8)}  ${describeAttempt(attempt)}`,
      );
    }
    if (!job.signal.aborted) job.progress({ type: "notice", text: "The sentinel has stopped." });
    return {
      json: { attempts },
      exitCode: attempts.length > 0 ? Exit.no : job.signal.aborted ? Exit.yes : Exit.couldNotRun,
    };
  }),
);
