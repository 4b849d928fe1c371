import { resolve } from "node:path";
import { audit } from "../../src/host/audit/audit.ts";
import type { AuditOptions } from "../../src/host/audit/options.ts";
import { renderTerminal } from "../../src/host/audit/report/terminal.ts";
import { saveReport } from "../../src/host/audit/save-report.ts";
import { EXIT_OF } from "../../src/host/audit/verdict.ts";
import type { Job } from "../../src/host/job.ts";
import type { Site } from "../../src/host/lab/site.ts";
import type { CommandResult } from "./action.ts";
import { hasColour } from "./output.ts";

/** Runs an audit, keeps its report, and words the result. */
export async function auditOutcome(
  job: Job,
  site: Site,
  options: AuditOptions & { out?: string } = {},
): Promise<Required<CommandResult>> {
  const report = await audit(job, site, options);
  const page = await saveReport(job.home, site.build, report, options.out && resolve(options.out));
  const text = `${renderTerminal(report, { colour: hasColour() }).trimEnd()}\n\nReport: ${page}`;
  return { json: report, text, exitCode: EXIT_OF[report.verdict] };
}
