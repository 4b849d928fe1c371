// Builds dist/: the command line, and one self-contained file for each program that runs inside the lab.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeLibraries } from "./libraries.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const programsIn = (folder) =>
  existsSync(join(root, folder))
    ? readdirSync(join(root, folder))
        .filter((name) => name.endsWith(".ts"))
        .map((name) => `${folder}/${name}`)
    : [];

const common = {
  absWorkingDir: root,
  bundle: true,
  metafile: true,
  platform: "node",
  format: "esm",
  target: "node20",
  // Some packages' CommonJS builds load their parts in ways that cannot be bundled.
  mainFields: ["module", "main"],
  outbase: ".",
  outdir: "dist",
  outExtension: { ".js": ".mjs" },
  logLevel: "warning",
  // Paths in comments would make the images depend on where node_modules lies.
  minifyWhitespace: true,
  // Bundled CommonJS packages expect these.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url),__dirname=import.meta.dirname,__filename=import.meta.filename;",
  },
};

/** airlab uses neither dockerode's SSH transport nor its BuildKit sessions, and loading them slows every command. */
const withoutUnusedTransports = {
  name: "without-unused-transports",
  setup(build) {
    build.onLoad({ filter: /(docker-modem.lib.ssh|dockerode.lib.(session|buildkit))\.js$/ }, () => ({ contents: "" }));
  },
};

rmSync(join(root, "dist"), { recursive: true, force: true });
const plugins = [withoutUnusedTransports];
const builds = await Promise.all([
  build({
    ...common,
    plugins,
    entryPoints: [
      { in: "scripts/cli.ts", out: "cli" },
      ...["images/sentinel", "images/ollama", "images/workbench", "plugins"].flatMap(programsIn),
    ],
  }),
  // For src/shared/system/run-compiled.ts.
  build({
    ...common,
    plugins,
    entryPoints: [
      { in: "scripts/main.ts", out: "main" },
      { in: "images/workbench/judge/main.ts", out: "images/workbench/judge-main" },
    ],
    format: "iife",
    outExtension: {},
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__url" },
    banner: { js: '(function(require,__url,__filename,__dirname){"use strict";' },
    footer: { js: "})" },
    write: false,
  }),
]);
for (const { path, text } of builds[1].outputFiles)
  writeFileSync(path, `// ${createHash("sha256").update(text).digest("hex")}\n${text}`);
writeLibraries(
  root,
  builds.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
);
