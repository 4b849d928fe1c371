import { Command } from "commander";
import { doJob } from "../src/host/work/slurm/job.ts";
import { action } from "./common/action.ts";

export default new Command("slurm-job")
  .description("one job of an array that --slurm submitted")
  .argument("<array>", "the array's folder")
  .action(
    action(async ({ job, args: [array = ""] }) => {
      await doJob(job, array);
      return {};
    }),
  );
