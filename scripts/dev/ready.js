// Makes a clone runnable: installs the locked dependencies when they are missing or old, then compiles.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const changed = (file) => statSync(`${root}/${file}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) {
  // npm's output goes to standard error, so that `npm start -s -- --json` prints JSON alone.
  execFileSync("npm", ["ci", "--include=dev", "--ignore-scripts"], { cwd: root, stdio: ["ignore", 2, 2] });
}
await import("./compile.js");
