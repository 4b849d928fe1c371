import { Command } from "commander";
import { buildSite } from "../src/setup/provision.ts";
import { formatBytes } from "../src/text/bytes.ts";
import { action } from "./shared/action.ts";

export default new Command("build")
  .description("build the images from the store, with networking off")
  .option("--no-cache", "build every stage again")
  .action(
    action<{ cache: boolean }>(async ({ job, lab, options }) => {
      const { images, bytes } = (await buildSite(job, await lab(), options)).build;
      const rows = Object.entries(images).map(
        ([name, image]) => `${name.padEnd(10)} ${image.digest}  ${formatBytes(image.bytes)}`,
      );
      return { json: { images, bytes }, text: [...rows, `${formatBytes(bytes)} of distinct layers`].join("\n") };
    }),
  );
