import { Command } from "commander";
import { planBuild } from "../src/host/provision/images/plan.ts";
import { requireFreshLock } from "../src/host/provision/lock/lock-file.ts";
import { formatBytes } from "../src/host/text/bytes.ts";
import { prune } from "../src/host/transfer/install/prune.ts";
import { thisMachine } from "../src/host/transfer/install/this-machine.ts";
import { action } from "./common/action.ts";

export default new Command("prune")
  .description("free what the current version, the previous one and this lab do not need")
  .action(
    action(async ({ job, ...call }) => {
      const lab = await call.lab();
      const lock = await requireFreshLock(lab);
      const freed = await prune(job, thisMachine, { lock, plan: await planBuild(job.home, lab, lock) });
      const counts = `${freed.versions.length} versions, ${freed.images.length} image tags and ${formatBytes(freed.bytes)} of files`;
      return {
        json: freed,
        text: `Removed ${counts}.${freed.kept.length > 0 ? ` Kept ${freed.kept.join(" and ")}.` : ""}`,
      };
    }),
  );
