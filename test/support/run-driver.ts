import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { asset } from "../../src/host/assets.ts";

/** Runs test/support/bundle-driver.ts. It gives undefined if the process was killed. */
export function driver({ root }) {
  const outfile = join(root, "driver/dist/driver.mjs");
  const banner = { js: "import{createRequire as r}from'node:module';const require=r(import.meta.url),__dirname='';" };
  const entryPoints = [asset("test/support/bundle-driver.ts")];
  buildSync({
    entryPoints,
    outfile,
    banner,
    bundle: true,
    platform: "node",
    format: "esm",
    mainFields: ["module", "main"],
    // Optional addons of dockerode's SSH transport, which exist only where install scripts have run.
    external: ["*.node"],
  });
  fs.symlinkSync(asset("templates"), join(root, "driver/templates"));
  return (request) =>
    new Promise((resolve, reject) => {
      execFile(process.execPath, [outfile, JSON.stringify(request)], (error, stdout) => {
        if (error?.signal === "SIGKILL") resolve(undefined);
        else error ? reject(error) : resolve(JSON.parse(stdout));
      });
    });
}
