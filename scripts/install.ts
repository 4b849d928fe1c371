import { join, resolve } from "node:path";
import { Command } from "commander";
import { renderTerminal } from "../src/host/audit/report/terminal.ts";
import { reportFolderOf } from "../src/host/audit/save-report.ts";
import { EXIT_OF } from "../src/host/audit/verdict.ts";
import { realPathOf } from "../src/host/system/real-path.ts";
import { type Installation, type InstallOptions, installBundle } from "../src/host/transfer/install/install.ts";
import { shellFor } from "../src/host/transfer/install/launcher.ts";
import { asAdministrator } from "../src/host/transfer/install/system.ts";
import { machineFor } from "../src/host/transfer/install/system-machine.ts";
import { action } from "./common/action.ts";
import { hasColour, printableLines } from "./common/output.ts";

// templates/install.sh lists these flags too.
export default new Command("install")
  .description("install a bundle, audit it here, and make it the current version")
  .argument("<dir>", "the bundle's folder")
  .option("--trust <pub>", "the public key of whoever made the bundle (default: the one given last time)")
  .option("--allow-unsigned", "install without knowing who made the bundle")
  .option("--allow-older", "install even if the current version is newer")
  .option("--allow-low-memory", "install even if a model may not fit in memory")
  .option("--system <prefix>", "install once for all users, under this folder")
  .option("--bin-dir <dir>", "where to put the airlab command (default: ~/.local/bin, or the prefix's bin)")
  .action(
    action<Omit<InstallOptions, "shell"> & { binDir?: string; system?: string }>(async (call) => {
      const {
        options,
        args: [folder = ""],
      } = call;
      const job = await asAdministrator(call.job, options.system);
      const shell = shellFor(job.home, options.binDir);
      const { build, report, ...done } = await installBundle(job, machineFor(job), resolve(folder), {
        ...options,
        shell,
      });
      const page = realPathOf(join(reportFolderOf(job.home, build), "report.html"));
      const summary = printableLines([`Report: ${page}`, ...describe(done)].join("\n"));
      return {
        json: { verdict: report.verdict, ...done, audit: report },
        text: `${renderTerminal(report, { colour: hasColour() }).trimEnd()}\n\n${summary}`,
        exitCode: EXIT_OF[report.verdict],
      };
    }),
  );

function describe({
  version,
  isCurrent,
  replaced,
  command,
  startupFiles,
  system,
}: Omit<Installation, "build" | "report">): string[] {
  if (!isCurrent) {
    return [`Version ${version} did not pass its audit here, and was not made current.`, `Next:   ${command} doctor`];
  }
  const back = replaced && replaced !== version ? ` \`airlab rollback\` returns to ${replaced}.` : "";
  if (system)
    return [
      `Version ${version} is installed and current, for all users.${back}`,
      `Next:   each user runs ${command} code --workspace THEIR_PROJECT`,
    ];
  const told = startupFiles?.length ? [`A new login finds airlab on PATH, through ${startupFiles.join(", ")}.`] : [];
  return [
    `Version ${version} is installed and current.${back}`,
    ...told,
    `Next:   ${startupFiles ? command : "airlab"} code --workspace YOUR_PROJECT`,
  ];
}
