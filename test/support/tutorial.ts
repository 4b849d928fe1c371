import { readFileSync } from "node:fs";
import { asset } from "../../src/host/assets.ts";

/** Each command of the tutorial, with the lines of output that the page shows for it. */
export const TUTORIAL = [...readFileSync(asset("docs/tutorial.md"), "utf8").matchAll(/^```console\n(.*?)^```/gms)]
  .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
  .map((text) => text.trimEnd().split("\n"))
  .map(([command, ...shown]) => ({ command, shown: shown.filter((line) => line !== "…") }));
