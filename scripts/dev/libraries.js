import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Lists the npm packages that were compiled into dist/, for the SBOM of a bundle. */
export function writeLibraries(root, inputs) {
  const folders = inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const lines = [...new Set(folders)].map((folder) => {
    const { name, version, license, licenses } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
    return JSON.stringify({ name, version, license: license ?? licenses?.[0]?.type });
  });
  writeFileSync(join(root, "dist/libraries.json"), `[\n${[...new Set(lines)].sort().join(",\n")}\n]\n`);
}
