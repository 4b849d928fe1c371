// Builds dist/: the command line, and one self-contained file for each program that runs inside the lab.
import { existsSync, readdirSync, rmSync } from "node:fs";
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

/** A third of the command line is packages that only a download needs. In files of their own, no other command parses them. */
const ON_DEMAND = { undici: "undici", "@huggingface/gguf": "gguf", "@huggingface/jinja": "jinja" };
const onDemand = {
  name: "on-demand",
  setup(build) {
    build.onResolve({ filter: /^[@\w]/ }, ({ kind, path }) =>
      kind === "dynamic-import" && path in ON_DEMAND ? { path: `./${ON_DEMAND[path]}.mjs`, external: true } : undefined,
    );
  },
};

rmSync(join(root, "dist"), { recursive: true, force: true });
const { metafile } = await build({
  ...common,
  metafile: true,
  entryPoints: [
    { in: "scripts/cli.ts", out: "cli" },
    ...Object.values(ON_DEMAND).map((out) => ({ in: `scripts/on-demand/${out}.ts`, out })),
    ...["images/sentinel", "images/ollama", "images/workbench", "plugins"].flatMap(programsIn),
  ],
  plugins: [withoutUnusedTransports, onDemand],
});
writeLibraries(root, metafile);
