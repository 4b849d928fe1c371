import { resolve } from "node:path";
import { Command } from "commander";
import { openBuilt } from "../src/host/lab/site.ts";
import { exportBuild, exportBundle } from "../src/host/transfer/bundle/export.ts";
import { manifestDigest } from "../src/host/transfer/bundle/oci.ts";
import { trustedKeys } from "../src/host/transfer/install/admit.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("export")
  .description("write the images as an OCI archive, for skopeo, Docker or Podman")
  .argument("<file>", "the archive to write, such as images.tar")
  .option("--from <dir>", "take the images from this bundle (default: the built lab)")
  .option("--trust <pub>", "the public key that must have signed that bundle")
  .action(
    action<{ from?: string; trust?: string }>(async ({ job, lab, options: { from, trust }, args: [name = ""] }) => {
      const file = resolve(name);
      const { images } = from
        ? await exportBundle(job, from, await trustedKeys(job, from, trust), file)
        : await exportBuild(job, (await openBuilt(job, await lab())).build, file);
      const digests = Object.fromEntries(Object.values(images).map((image) => [image.tag, manifestDigest(image)]));
      const lines = Object.entries(digests).map(([tag, digest]) => `${tag}  ${digest}`);
      return {
        json: { file, images: Object.keys(digests), digests },
        text: printableLines([`${file} holds:`, ...lines].join("\n  ")),
      };
    }),
  );
