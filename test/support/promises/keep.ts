import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFiles } from "../../../src/shared/system/files.ts";
import { TWIN } from "./tour.ts";

/** The small files of a tour that a later airlab must still open. */
const KEPT = [
  /^(full-lab|task)\//,
  /^builder\/(builds\/|models\.lock\.json|reports\/\w{12}\/report\.json|runs\/)/,
  /^workstation\/installed\/(trusted\.pub|versions\/\w+\/(manifest\.json|installed\.json|lab\/))/,
];

/** Copies them out of the tour's folder, with nothing in them of the machine that ran it. */
export async function keepFiles(root, into) {
  for (const path of await listFiles(root)) {
    if (path.includes(TWIN) || !KEPT.some((pattern) => pattern.test(path))) continue;
    let text = readFileSync(join(root, path), "utf8").replaceAll(root, "/tour");
    if (path.endsWith("report.json")) {
      const report = JSON.parse(text);
      for (const check of report.host.checks) check.detail = "(left out)";
      report.host.notes = report.host.notes.filter((note) => !note.startsWith("Not counted"));
      text = `${JSON.stringify(report, null, 2)}\n`;
    }
    mkdirSync(dirname(join(into, path)), { recursive: true });
    writeFileSync(join(into, path), text);
  }
  const link = "workstation/installed/current";
  cpSync(join(root, link), join(into, link), { verbatimSymlinks: true, recursive: true });
}
