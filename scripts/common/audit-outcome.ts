import { resolve } from "node:path";
import { audit } from "../../src/host/audit/audit.ts";
import type { AuditOptions } from "../../src/host/audit/options.ts";
import { renderTerminal } from "../../src/host/audit/report/terminal.ts";
import { requireOutFolder, saveReport } from "../../src/host/audit/save-report.ts";
import { EXIT_OF } from "../../src/host/audit/verdict.ts";
import type { Job } from "../../src/host/job.ts";
import type { Site } from "../../src/host/lab/site.ts";
import { requireSigningKey } from "../../src/host/transfer/bundle/sign.ts";
import type { CommandResult } from "./action.ts";
import { hasColour } from "./output.ts";

/** Runs an audit, keeps its report, and words the result. */
export async function auditOutcome(
  job: Job,
  site: Site,
  options: AuditOptions & { out?: string; sign?: string } = {},
): Promise<Required<CommandResult>> {
  const out = options.out && resolve(options.out);
  if (out) requireOutFolder(job.home, out);
  if (options.sign !== undefined) await requireSigningKey(options.sign);
  const { report, page } = await saveReport(job, site.build, await audit(job, site, options), {
    out,
    sign: options.sign,
  });
  const text = `${renderTerminal(report, { colour: hasColour() }).trimEnd()}\n\nReport: ${page}${options.sign ? ", signed" : ""}`;
  return { json: report, text, exitCode: EXIT_OF[report.verdict] };
}
