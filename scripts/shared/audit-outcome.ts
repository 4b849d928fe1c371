import { resolve } from "node:path";
import { type AuditOptions, audit } from "../../src/audit/audit.ts";
import { saveReport } from "../../src/audit/save-report.ts";
import { EXIT_OF } from "../../src/audit/verdict.ts";
import type { Job } from "../../src/job.ts";
import type { Site } from "../../src/lab/site.ts";
import { renderTerminal } from "../../src/report/terminal.ts";
import type { Outcome } from "./action.ts";
import { hasColour } from "./output.ts";

/** Runs an audit, keeps its report, and words the result. */
export async function auditOutcome(
  job: Job,
  site: Site,
  options: AuditOptions & { out?: string } = {},
): Promise<Required<Outcome>> {
  const report = await audit(job, site, options);
  const page = await saveReport(job.home, site.build, report, options.out && resolve(options.out));
  const text = `${renderTerminal(report, { colour: hasColour() }).trimEnd()}\n\nReport: ${page}`;
  return { json: report, text, exitCode: EXIT_OF[report.verdict] };
}
