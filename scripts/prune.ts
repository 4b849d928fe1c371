import { Command } from "commander";
import { planBuild } from "../src/host/provision/images/plan.ts";
import { requireFreshLock } from "../src/host/provision/lock/lock-file.ts";
import { formatBytes } from "../src/host/text/bytes.ts";
import { prune } from "../src/host/transfer/install/prune.ts";
import { asAdministrator } from "../src/host/transfer/install/system.ts";
import { machineFor } from "../src/host/transfer/install/system-machine.ts";
import { action } from "./common/action.ts";

export default new Command("prune")
  .description("free disk space: delete what the current version, the previous one and this lab do not need")
  .action(
    action(async (call) => {
      const job = await asAdministrator(call.job);
      const lab = await call.lab();
      const lock = await requireFreshLock(lab);
      const freed = await prune(job, machineFor(job), { lock, plan: await planBuild(job.home, lab, lock) });
      const counts = `${freed.versions.length} versions, ${freed.images.length} image tags and ${formatBytes(freed.bytes)} of files`;
      return {
        json: freed,
        text: `Removed ${counts}.${freed.kept.length > 0 ? ` Kept ${new Intl.ListFormat("en").format(freed.kept)}.` : ""}`,
      };
    }),
  );
