// Builds all that the package ships: dist/, and in lib/ the library with its types.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import "./compile.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
rmSync(join(root, "lib"), { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: ["src/host/index.ts"],
  outfile: "lib/index.js",
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20",
  logLevel: "warning",
});
execFileSync(join(root, "node_modules/.bin/tsc"), ["--project", "tsconfig.lib.json"], { cwd: root, stdio: [0, 2, 2] });
