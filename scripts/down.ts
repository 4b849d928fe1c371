import { resolve } from "node:path";
import { Command } from "commander";
import { takeDown } from "../src/host/lab/down.ts";
import { attemptsAmong, markSeen, unseenEntries } from "../src/host/lab/journal/news.ts";
import { realPathOf } from "../src/host/system/real-path.ts";
import { printable } from "../src/shared/text/printable.ts";
import { action } from "./common/action.ts";
import { newsLines } from "./common/attempts.ts";

export default new Command("down")
  .description("stop every lab, or that of --workspace, and then airlab's own Podman; the agent's history is kept")
  .option("--all", "stop every lab, whatever --workspace says")
  .action(
    action<{ all?: boolean }>(async ({ job, options: { all, workspace } }) => {
      const done = await takeDown(job, all || workspace === undefined ? undefined : realPathOf(resolve(workspace)));
      const entries = await unseenEntries(job.home);
      await markSeen(job.home, entries);
      const head =
        ["The lab was not up.", "The lab is down."][done.stopped.length] ?? `${done.stopped.length} labs are down.`;
      const lines = [
        `${head}${done.engineStopped ? " The private engine has stopped." : ""}`,
        ...done.left.map((each) => `Still up: ${printable(each)}`),
        ...newsLines(entries),
      ];
      return { json: { state: "down", ...done, attempts: attemptsAmong(entries) }, text: lines.join("\n") };
    }),
  );
