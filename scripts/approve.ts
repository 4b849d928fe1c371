import { createInterface } from "node:readline";
import { Command } from "commander";
import { findWaiting } from "../src/host/lab/approval/approve.ts";
import { openLab } from "../src/host/provision/lab-file/lab-file.ts";
import { readTask } from "../src/host/work/check/read-task.ts";
import { Exit } from "../src/shared/error.ts";
import { printable } from "../src/shared/text/printable.ts";
import { action } from "./common/action.ts";

export default new Command("approve")
  .description("review and accept changes to settings that give the lab more access")
  .option("--yes", "accept the changes without asking")
  .action(
    action<{ yes?: boolean }>(async ({ job, options }) => {
      const folder = options.workspace ?? ".";
      // So that a task here is covered before it was ever refused.
      await readTask(job, [folder], { forAgent: true }).catch(() => {});
      const { changes, accept } = await findWaiting(
        job,
        await openLab(options.lab, undefined, options.workspace),
        folder,
      );
      if (changes.length === 0) return { json: { approved: true, changes }, text: "Nothing waits for approval." };

      const shown = [
        "These lie where a lab can write, so it may not be you who asked for them:",
        ...changes.map((text) => `  ${printable(text)}`),
      ];
      (options.json ? console.error : console.log)(shown.join("\n"));
      if (!options.yes && !(await agrees(job.signal))) {
        const text = "Nothing was approved. To approve without being asked, add --yes.";
        return { json: { approved: false, changes }, text, exitCode: Exit.no };
      }
      await accept();
      return { json: { approved: true, changes }, text: "Approved." };
    }),
  );

async function agrees(signal: AbortSignal): Promise<boolean> {
  process.stderr.write(`Approve all of this? [y/N] ${process.stdin.isTTY ? "" : "\n"}`);
  const lines = createInterface({ input: process.stdin, signal });
  for await (const line of lines) {
    process.stdin.destroy();
    return /^y(es)?$/i.test(line.trim());
  }
  return false;
}
