import { join } from "node:path";
import { writeAtomically } from "../../shared/system/files.ts";
import { shortHash } from "../../shared/system/hash.ts";
import type { Home } from "../home.ts";
import type { BuildRecord } from "../provision/images/record.ts";
import { renderHtml } from "./report/html.ts";
import { renderJunit } from "./report/junit.ts";
import type { AuditReport } from "./report/schema.ts";

/** Where the latest full audit of a build, with every rule in force, is kept. */
export function reportFolderOf(home: Home, build: BuildRecord): string {
  return join(home.reports, shortHash(build.key));
}

/** Keeps the report under the home, and also in `out` if that is given. Returns the page's path. */
export async function saveReport(home: Home, build: BuildRecord, report: AuditReport, out?: string): Promise<string> {
  const isOfTheLab =
    report.workload.kind === "full" &&
    report.workload.without.length === 0 &&
    !report.exercised.some(({ id }) => id === "whole");
  const kept = isOfTheLab ? reportFolderOf(home, build) : join(home.reports, "other");
  const files = {
    "report.json": `${JSON.stringify(report, null, 2)}\n`,
    "report.xml": renderJunit(report),
    "report.html": renderHtml(report),
  };
  for (const folder of out ? [kept, out] : [kept]) {
    for (const [name, text] of Object.entries(files)) await writeAtomically(join(folder, name), text);
  }
  return join(out ?? kept, "report.html");
}
