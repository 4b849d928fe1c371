import { resolve } from "node:path";
import { Command } from "commander";
import { formatBytes } from "../src/host/text/bytes.ts";
import { type BundleOptions, makeBundle } from "../src/host/transfer/bundle/bundle.ts";
import { auditWarning } from "../src/host/transfer/bundle/manifest.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("bundle")
  .description("write all that an offline machine needs to a folder (a bundle), or repair that folder")
  .argument("<dir>", "a new folder, or an earlier bundle")
  .option("--sign <key>", "sign the bundle with this private key")
  .option("--policy <file>", "include this site policy, which then applies wherever the bundle is installed")
  .option("--since <old>", "make an update: leave out what this earlier bundle, or its manifest.json, has")
  .option("--part-size <size>", "the largest size of any one file in the bundle (default: 1GiB)")
  .option("--sources", "add the locked packages, so that the lab can be built again offline")
  .option("--allow-unaudited", "bundle a lab that has not passed its audit; the bundle says so")
  .action(
    action<BundleOptions>(async ({ job, lab, options, args: [folder = ""] }) => {
      const made = await makeBundle(job, await lab(), resolve(folder), options);
      const lines = [
        `${made.folder} holds version ${made.version}${made.since ? `, as an update of ${made.since}` : ""}.`,
        `${formatBytes(made.bytes)} in ${made.parts.total} parts, of which ${made.parts.written} were written now.`,
        ...auditWarning(made.audit),
        ...(made.signed ? [] : ["It is not signed, so it installs only with --allow-unsigned."]),
        `Checksum: ${made.checksum}`,
        `Next:     sh install.sh ${made.signed ? "--trust KEY.pub" : "--allow-unsigned"}, in that folder on the workstation`,
      ];
      return { json: made, text: printableLines(lines.join("\n")) };
    }),
  );
