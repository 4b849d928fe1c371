import { Command } from "commander";
import { describeMissing, restoreModels } from "../src/model/restore.ts";
import { withClients } from "../src/packages/clients.ts";
import { buildSite, lockAndFetch } from "../src/setup/provision.ts";
import { action } from "./shared/action.ts";
import { auditOutcome } from "./shared/audit-outcome.ts";
import { invocation } from "./shared/invocation.ts";

export default new Command("setup")
  .description("fetch, build and audit")
  .option("--frozen", "refuse to change the lock")
  .action(
    action<{ frozen?: boolean }>(async (call) => {
      const { job, options } = call;
      const lab = await call.lab();
      await withClients(job, (clients) => lockAndFetch(job, clients, lab, options));
      const site = await buildSite(job, lab);
      // After the build, which a conversion needs. The audit has a model of its own, so it goes ahead regardless.
      for (const text of describeMissing(await restoreModels(job, lab))) job.progress({ type: "notice", text });
      const outcome = await auditOutcome(job, site);
      const next = outcome.exitCode === 0 ? "shell --workspace YOUR_PROJECT" : "doctor";
      return { ...outcome, text: `${outcome.text}\nNext:   ${invocation()} ${next}` };
    }),
  );
