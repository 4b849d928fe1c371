import { Command } from "commander";
import { findRunningEngine } from "../src/host/lab/engine/find-engine.ts";
import { hasStarted, startPrivate, stopPrivate } from "../src/host/lab/engine/private-engine.ts";
import { collectEvents } from "../src/host/lab/journal/collect.ts";
import { attemptsAmong, markSeen, unseenEntries } from "../src/host/lab/journal/news.ts";
import { findOrphan } from "../src/host/lab/journal/spool.ts";
import { removeLab } from "../src/host/lab/lasting.ts";
import { stopRelay } from "../src/host/lab/relay/lasting.ts";
import { AirlabError } from "../src/shared/error.ts";
import { action } from "./common/action.ts";
import { newsLines } from "./common/attempts.ts";

export default new Command("down").description("stop the lab, and a private engine; history is kept").action(
  action(async ({ job }) => {
    // First, so that the way out closes even if the engine does not answer.
    await stopRelay(job.home);
    const running = await findRunningEngine(job);
    // Containers outlive a private engine that crashed, so it is started again to remove them.
    const own = !running?.isPrivate && (await hasStarted(job.home)) ? await startPrivate(job) : undefined;
    let wasUp = false;
    for (const engine of [running, own]) if (engine && (await removeLab(job, engine))) wasUp = true;
    const engineStopped = await stopPrivate(job);
    await collectEvents(job);
    const orphan = await findOrphan(job.home, [running?.address, own?.address]);
    if (orphan) {
      const remedy = "Start that engine, set AIRLAB_ENGINE to its address, and run this again.";
      throw new AirlabError(
        `A lab still runs, under an engine that does not answer here (${orphan.record.engine}).`,
        remedy,
      );
    }
    const entries = await unseenEntries(job.home);
    await markSeen(job.home, entries);
    const text = `${wasUp ? "The lab is down." : "The lab was not up."}${engineStopped ? " The private engine has stopped." : ""}`;
    return {
      json: { state: "down", engineStopped, attempts: attemptsAmong(entries) },
      text: [text, ...newsLines(entries)].join("\n"),
    };
  }),
);
