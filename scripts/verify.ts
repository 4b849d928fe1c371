import { resolve } from "node:path";
import { Command } from "commander";
import { auditWarning } from "../src/host/transfer/bundle/manifest.ts";
import { describeProblem, remedyFor } from "../src/host/transfer/bundle/problem.ts";
import { findZstd } from "../src/host/transfer/bundle/programs.ts";
import { type Verification, verifyBundle } from "../src/host/transfer/bundle/verify.ts";
import { trustedKeys } from "../src/host/transfer/install/admit.ts";
import { Exit } from "../src/shared/error.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("verify")
  .description("name every missing, damaged or unexpected file of a bundle")
  .argument("<dir>", "the bundle")
  .option("--trust <pub>", "the public key that must have signed it (default: the one that install was last given)")
  .action(
    action<{ trust?: string }>(async ({ job, options, args: [folder = ""] }) => {
      const keys = await trustedKeys(job.home, folder, options.trust);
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
