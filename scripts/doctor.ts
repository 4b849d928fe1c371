import { Command } from "commander";
import { diagnose } from "../src/host/lab/doctor/doctor.ts";
import { Exit } from "../src/shared/error.ts";
import { action } from "./common/action.ts";
import { formatChecks } from "./common/output.ts";

export default new Command("doctor")
  .description("check this machine and the lab for problems, and say how to fix each")
  .action(
    action(async ({ job, options }) => {
      const checks = await diagnose(job, options.lab, options.workspace);
      const ok = checks.every((check) => check.ok);
      return { json: { ok, checks }, text: formatChecks(checks), exitCode: ok ? Exit.yes : Exit.no };
    }),
  );
