import { resolve } from "node:path";
import { Command } from "commander";
import { describeOrigin, describeWorkload } from "../src/host/audit/report/summary.ts";
import { reportAt, verifyReport } from "../src/host/audit/verify-report.ts";
import type { Job } from "../src/host/job.ts";
import { auditWarning } from "../src/host/transfer/bundle/manifest.ts";
import { describeProblem, remedyFor } from "../src/host/transfer/bundle/problem.ts";
import { findZstd } from "../src/host/transfer/bundle/programs.ts";
import { type Verification, verifyBundle } from "../src/host/transfer/bundle/verify.ts";
import { trustedKeys } from "../src/host/transfer/install/admit.ts";
import { badInput, Exit } from "../src/shared/error.ts";
import { action, type CommandResult } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("verify")
  .description("name every missing, damaged or unexpected file of a bundle, or check a signed audit report")
  .argument("<dir>", "the bundle's folder, or an audit report or its folder")
  .option("--trust <pub>", "the public key that must have signed it (default: the one that install was last given)")
  .action(
    action<{ trust?: string }>(async ({ job, options, args: [folder = ""] }) => {
      const report = await reportAt(folder);
      if (report) return ofReport(job, report, options.trust);
      const keys = await trustedKeys(job, folder, options.trust);
      const found = await verifyBundle(job, resolve(folder), { keys, zstd: await findZstd() });
      const lines = found.ok
        ? describe(found)
        : [
            "The bundle is refused:",
            ...found.problems.map((p) => `  ${describeProblem(p)}`),
            remedyFor(found.problems),
          ];
      return { json: found, text: printableLines(lines.join("\n")), exitCode: found.ok ? Exit.yes : Exit.no };
    }),
  );

async function ofReport(job: Job, file: string, trust?: string): Promise<CommandResult> {
  const keys = await trustedKeys(job, undefined, trust);
  if (!keys) throw badInput("There is no trusted key to check the report with.", "Add --trust KEY.pub.");
  const found = await verifyReport(file, keys);
  const { ok, problems, signature, verdict, started = 0, workload, origin, journal, pages } = found;
  const lines = ok
    ? [
        `The report is as the trusted key ${signature.key} signed it${pages.length > 0 ? `, with ${pages.join(" and ")}` : ""}.`,
        `Verdict:  ${verdict}`,
        ...(workload ? [`Workload: ${describeWorkload({ workload })}`] : []),
        `Made:     ${new Date(started).toISOString()}${origin ? `, by ${describeOrigin(origin)}` : ""}`,
        ...(journal ? [`Journal:  entry ${journal.seq}, ${journal.hash}`] : []),
      ]
    : [
        "The report is refused:",
        ...problems.map((p) => `  ${describeProblem(p)}`),
        "Ask for the files as `airlab audit --sign` wrote them.",
      ];
  return { json: found, text: printableLines(lines.join("\n")), exitCode: ok ? Exit.yes : Exit.no };
}

function describe({ version, since, files, signature, audit, checksum }: Verification): string[] {
  const origin = signature.key ? `It is signed by ${signature.key}. Add --trust KEY.pub.` : "It is not signed.";
  return [
    `Version ${version}${since ? `, an update of ${since},` : ""} is intact: all ${files} files have their hashes.`,
    signature.state === "trusted"
      ? `Signed by the trusted key ${signature.key}.`
      : `WHO MADE IT IS NOT CHECKED. ${origin}`,
    ...auditWarning(audit ?? "none"),
    `Checksum: ${checksum}`,
  ];
}
