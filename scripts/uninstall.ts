import { Command } from "commander";
import { shellFor } from "../src/host/transfer/install/launcher.ts";
import { asAdministrator } from "../src/host/transfer/install/system.ts";
import { machineFor } from "../src/host/transfer/install/system-machine.ts";
import { uninstall } from "../src/host/transfer/install/uninstall.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("uninstall")
  .description("remove what was installed; workspaces, histories, journals and reports stay")
  .option(
    "--system <prefix>",
    "remove the install for all users under this folder (default: the one that this airlab is part of)",
  )
  .option("--bin-dir <dir>", "where the airlab command is, if the install does not remember")
  .option("--force", "end the labs and engines that other users still run from a system install")
  .action(
    action<{ system?: string; binDir?: string; force?: boolean }>(async (call) => {
      const { system, binDir, force } = call.options;
      const job = await asAdministrator(call.job, system);
      const done = await uninstall(job, machineFor(job), { shell: shellFor(job.home, binDir), force });
      const lines = [
        `Removed ${done.versions.length === 1 ? "version" : "versions"} ${done.versions.join(", ")}.`,
        ...done.removed.map((path) => `Removed ${path}`),
        `Histories, the journal and reports stay in ${job.home.system ? "each user's AIRLAB_HOME" : done.kept}.`,
      ];
      return { json: done, text: printableLines(lines.join("\n")) };
    }),
  );
