import { Command } from "commander";
import { requireProcessor } from "../src/host/provision/lab-file/target.ts";
import { describeMissing, restoreModels } from "../src/host/provision/models/restore.ts";
import { buildSite, fetchLab } from "../src/host/provision/provision.ts";
import { action } from "./common/action.ts";
import { auditOutcome } from "./common/audit-outcome.ts";
import { invocation } from "./common/invocation.ts";

export default new Command("setup")
  .description("download the packages, build the lab and audit it, in one step")
  .option("--frozen", "stop with an error if the lock file would have to change")
  .action(
    action<{ frozen?: boolean }>(async (call) => {
      const { job, options } = call;
      const lab = await call.lab();
      await requireProcessor(lab.config);
      await fetchLab(job, lab, options);
      const site = await buildSite(job, lab);
      // After the build, which a conversion needs. The audit has a model of its own, so it goes ahead regardless.
      for (const text of describeMissing(await restoreModels(job, lab))) job.progress({ type: "notice", text });
      const outcome = await auditOutcome(job, site);
      const next = outcome.exitCode === 0 ? "shell --workspace YOUR_PROJECT" : "doctor";
      return { ...outcome, text: `${outcome.text}\nNext:   ${invocation()} ${next}` };
    }),
  );
