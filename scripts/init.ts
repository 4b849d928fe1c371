import { Command } from "commander";
import { requireOwnLabsAllowed } from "../src/host/lab/site-policy/enforce.ts";
import { initLab } from "../src/host/provision/lab-file/init.ts";
import { action } from "./common/action.ts";

export default new Command("init")
  .description("start a lab of your own: write lab.yaml, its lock file and compose.yaml")
  .argument("[dir]", "where to write them (default: here)")
  .action(
    action(async ({ job, args: [folder = "."] }) => {
      await requireOwnLabsAllowed(job.home);
      const files = await initLab(folder);
      const next = job.home.system
        ? "This airlab does not build. To add mounts or limits to its lab, keep only a lab.yaml with just those."
        : "Edit lab.yaml if you like, then run `airlab setup` there.";
      return { json: { files }, text: `Wrote ${files.join(", ")}.\n${next}` };
    }),
  );
