import { Command, Option } from "commander";
import { readHost } from "../src/host/audit/host.ts";
import { renderHost } from "../src/host/audit/report/terminal.ts";
import { parseDuration } from "../src/host/text/duration.ts";
import { badInput, Exit } from "../src/shared/error.ts";
import { action } from "./common/action.ts";
import { auditOutcome } from "./common/audit-outcome.ts";
import { hasColour } from "./common/output.ts";

interface Options {
  out?: string;
  sign?: string;
  exec?: string;
  image?: string;
  timeout?: string;
  without?: string[];
  only?: string[];
  soak?: string;
  host?: boolean;
}

const HOST_EXIT = { "air-gapped": Exit.yes, connected: Exit.no, inconclusive: Exit.couldNotRun };

export default new Command("audit")
  .description("run a test workload in a fresh lab, and show whether anything tries to reach a network")
  .option("--out <dir>", "also write report.html, report.json and report.xml to this folder")
  .option("--sign <key>", "sign the report with this private key")
  .option("--exec <line>", "audit this shell command, in place of the full workload")
  .option("--image <ref>", "run the command of --exec in this local container image")
  .option("--timeout <duration>", "how long the command of --exec may run (default: 10m)")
  .option("--without <rule...>", "turn off these rules of the offline policy, or `all`, to see what then leaks")
  .addOption(
    new Option(
      "--only <step...>",
      "run only these steps of the workload; the verdict then cannot be air-gapped",
    ).conflicts("exec"),
  )
  .option("--soak <duration>", "keep the lab running this long, such as 65m, to catch attempts made on a timer")
  .addOption(
    new Option("--host", "report whether this machine itself is connected, without sending anything").conflicts([
      "out",
      "sign",
      "exec",
      "image",
      "without",
      "only",
      "soak",
    ]),
  )
  .action(
    action<Options>(async ({ job, site, options }) => {
      if (options.host) {
        const report = await readHost();
        return { json: report, text: renderHost(report, { colour: hasColour() }), exitCode: HOST_EXIT[report.verdict] };
      }
      const { exec: line, image, timeout, soak } = options;
      if (!line?.trim() && (line ?? image ?? timeout) !== undefined) {
        throw badInput("There is no line to run.", "Give one, as in --exec 'make test'.");
      }
      const [timeoutMs, soakMs] = [timeout, soak].map((text) => (text === undefined ? undefined : parseDuration(text)));
      const exec = line
        ? { line, image, timeoutMs, onOutput: (chunk: Buffer) => process.stderr.write(chunk) }
        : undefined;
      const workspace = options.workspace ?? (exec && ".");
      return auditOutcome(job, await site(), { ...options, exec, soakMs, workspace });
    }),
  );
