import { join } from "node:path";
import { readText } from "../../../shared/system/files.ts";
import { renderHtml } from "../../audit/report/html.ts";
import type { AuditReport } from "../../audit/report/schema.ts";
import { reportFolderOf } from "../../audit/save-report.ts";
import { verdictOf } from "../../audit/verdict.ts";
import type { Home } from "../../home.ts";
import type { BuildRecord } from "../../provision/images/record.ts";
import type { Contents } from "./contents.ts";

/** The latest full audit of exactly these images and settings, if there is one that can be read. */
export async function auditOf(
  home: Home,
  build: BuildRecord,
  config: string,
): Promise<Pick<Contents, "audit" | "report">> {
  try {
    const text = await readText(join(reportFolderOf(home, build), "report.json"));
    const report: AuditReport = JSON.parse(text);
    const isOfTheseImages = Object.entries(build.images).every(
      ([name, { digest }]) => report.images[name]?.digest === digest,
    );
    const isFull = report.workload.kind === "full" && report.workload.without.length === 0;
    // The verdict counts only if the evidence beside it gives the same.
    if (isOfTheseImages && report.config === config && isFull && verdictOf(report) === report.verdict) {
      return { audit: report.verdict, report: { "report.json": text, "report.html": renderHtml(report) } };
    }
  } catch {
    // A report that is absent or damaged vouches for nothing.
  }
  return { audit: "none", report: {} };
}
