import { Command } from "commander";
import { checkBuild } from "../src/host/provision/check-build.ts";
import { describeDifference } from "../src/host/provision/images/compare.ts";
import type { BuildRecord } from "../src/host/provision/images/record.ts";
import { buildSite } from "../src/host/provision/provision.ts";
import { formatBytes } from "../src/host/text/bytes.ts";
import { openBundleImages } from "../src/host/transfer/bundle/images.ts";
import { Exit } from "../src/shared/error.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("build")
  .description("build the container images from the downloaded packages, with networking off")
  .option("--no-cache", "build every stage again, even those that have not changed")
  .option("--check [bundle]", "build again, and name each file that differs from the last build or from a bundle")
  .action(
    action<{ cache: boolean; check?: true | string }>(async ({ job, lab, options: { cache, check } }) => {
      if (check === undefined) {
        const { build } = await buildSite(job, await lab(), { cache });
        return { json: { images: build.images, bytes: build.bytes }, text: rows(build).join("\n") };
      }
      const reference = check === true ? undefined : await openBundleImages(job, check, undefined);
      const { build, differences } = await checkBuild(job, await lab(), reference);
      const reproducible = differences.length === 0;
      const verdict = reproducible ? "reproducible: every digest is the same" : "NOT reproducible";
      return {
        json: { images: build.images, bytes: build.bytes, reproducible, differences },
        text: printableLines([...rows(build), ...differences.flatMap(describeDifference), verdict].join("\n")),
        exitCode: reproducible ? Exit.yes : Exit.no,
      };
    }),
  );

function rows({ images, bytes }: BuildRecord): string[] {
  return [
    ...Object.entries(images).map(([name, image]) => `${name.padEnd(10)} ${image.digest}  ${formatBytes(image.bytes)}`),
    `${formatBytes(bytes)} of distinct layers`,
  ];
}
