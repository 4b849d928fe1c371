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
  .description("show that the lab is sealed, watched, exercised and silent")
  .option("--out <dir>", "also write report.html, report.json and report.xml there")
  .option("--sign <key>", "sign the report with this private key")
  .option("--exec <line>", "audit this shell line, in place of the full workload")
  .option("--image <ref>", "run the line in this local image")
  .option("--timeout <duration>", "how long the line may run (default: 10m)")
  .option("--without <rule...>", "drop offline rules, or all, to see what then leaks")
  .addOption(new Option("--only <step...>", "run just these steps; never gives air-gapped").conflicts("exec"))
  .option("--soak <duration>", "wait this long for timers, such as 65m")
  .addOption(
    new Option("--host", "read this machine's own state, and send nothing").conflicts([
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
