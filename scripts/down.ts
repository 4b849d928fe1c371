import { Command } from "commander";
import { findRunningEngine } from "../src/host/lab/engine/find-engine.ts";
import { hasStarted, startPrivate, stopPrivate } from "../src/host/lab/engine/private-engine.ts";
import { removeLab } from "../src/host/lab/lasting.ts";
import { stopRelay } from "../src/host/lab/relay/lasting.ts";
import { action } from "./common/action.ts";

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
    const text = `${wasUp ? "The lab is down." : "The lab was not up."}${engineStopped ? " The private engine has stopped." : ""}`;
    return { json: { state: "down", engineStopped }, text };
  }),
);
