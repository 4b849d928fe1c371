import { lstat, mkdir, mkdtemp, readdir, rename, rm, symlink, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { badInput } from "../../shared/error.ts";
import { ifPresent, readText } from "../../shared/system/files.ts";
import { hashOf, shortHash } from "../../shared/system/hash.ts";
import type { Home } from "../home.ts";
import type { Job } from "../job.ts";
import { Exposure } from "../lab/approval/exposure.ts";
import type { BuildRecord } from "../provision/images/record.ts";
import { exclusively } from "../system/mutex.ts";
import { writeUserFile } from "../system/user-file.ts";
import { sign } from "../transfer/bundle/sign.ts";
import { REPORT_NAMESPACE } from "../transfer/bundle/ssh-signature.ts";
import { renderHtml } from "./report/html.ts";
import { renderJunit } from "./report/junit.ts";
import type { AuditReport } from "./report/schema.ts";

export const REPORT = "report.json";
const REPORT_SIGNATURE = `${REPORT}.sig`;
const NAMES = [REPORT, "report.xml", "report.html", REPORT_SIGNATURE];

/** Where links lead to the latest full audit of a build, with every rule in force. */
export function reportFolderOf(home: Home, build: BuildRecord): string {
  return join(home.reports, shortHash(build.key));
}

const archiveOf = (home: Home): string => join(home.reports, "all");

/** The JSON file of every report that this home has kept. */
export async function keptReports(home: Home): Promise<string[]> {
  return ((await ifPresent(readdir(archiveOf(home)))) ?? []).map((name) => join(archiveOf(home), name, REPORT));
}

/** To be asked before the audit, and again before writing. */
export function requireOutFolder(home: Home, out: string): void {
  if (new Exposure(home).ofLinks(join(out, "earlier")).length === 0) return;
  throw badInput(`The way to ${out} has a link that a lab could have made.`, "Give --out the real path.");
}

/** Keeps the report under the home for good, and also puts it in `out`. Returns it as saved, with the page's path. */
export async function saveReport(
  job: Job,
  build: BuildRecord,
  audited: AuditReport,
  { out, sign: key }: { out?: string; sign?: string } = {},
): Promise<{ report: AuditReport; page: string }> {
  const { home } = job;
  const pages = { "report.xml": renderJunit(audited), "report.html": renderHtml(audited) };
  // So that one signature covers all three.
  const report = {
    ...audited,
    pages: Object.fromEntries(Object.entries(pages).map(([name, text]) => [name, hashOf(text)])),
  };
  const json = `${JSON.stringify(report, null, 2)}\n`;
  const files: Record<string, string> = { ...pages, [REPORT]: json };

  const { kind, without } = report.workload;
  const isOfTheLab = kind === "full" && without.length === 0 && !report.exercised.some(({ id }) => id === "whole");
  const latest = isOfTheLab ? reportFolderOf(home, build) : join(home.reports, "other");
  const kept = await newFolderIn(archiveOf(home), report);
  const keep = async (name: string) => {
    await writeFile(join(kept, name), files[name] ?? "", { flag: "wx", mode: 0o444, flush: true });
    await symlink(relative(latest, join(kept, name)), join(latest, name));
  };
  // It is kept before it is signed, so that a mistyped passphrase loses nothing.
  return exclusively(job, "reports", async () => {
    await setAside(latest, archiveOf(home), true);
    for (const name of Object.keys(files)) await keep(name);
    if (out) {
      requireOutFolder(home, out);
      await setAside(out, join(out, "earlier"), false);
      for (const [name, text] of Object.entries(files)) await writeUserFile(join(out, name), text);
    }
    if (key) {
      files[REPORT_SIGNATURE] = String(await sign(job, key, Buffer.from(json), REPORT_NAMESPACE));
      await keep(REPORT_SIGNATURE);
      if (out) await writeUserFile(join(out, REPORT_SIGNATURE), files[REPORT_SIGNATURE]);
    }
    return { report, page: join(out ?? kept, "report.html") };
  });
}

async function newFolderIn(parent: string, { started, verdict }: Partial<AuditReport>): Promise<string> {
  const time = new Date(Number(started) || Date.now()).toJSON()?.slice(0, 19).replaceAll(":", "");
  await mkdir(parent, { recursive: true });
  return mkdtemp(join(parent, `${time}-${/^[a-z-]{1,20}$/.test(`${verdict}`) ? verdict : "report"}-`));
}

/** Clears the report's names in a folder. The files that had them move to a new folder in `archive`. */
async function setAside(folder: string, archive: string, dropsLinks: boolean): Promise<void> {
  await mkdir(folder, { recursive: true });
  const isPlain = (await ifPresent(lstat(join(folder, REPORT))))?.isFile();
  const old = isPlain
    ? await readText(join(folder, REPORT))
        .then(JSON.parse)
        .catch(() => ({}))
    : {};
  let aside: string | undefined;
  for (const name of NAMES) {
    const info = await ifPresent(lstat(join(folder, name)));
    if (info?.isSymbolicLink() && dropsLinks) await rm(join(folder, name));
    else if (info) {
      aside ??= await newFolderIn(archive, old ?? {});
      await rename(join(folder, name), join(aside, name));
    }
  }
}
