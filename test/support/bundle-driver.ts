// Bundles or installs a synthetic lab in a process of its own, which gets SIGKILL before its Nth change to a disk.
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { findHome } from "../../src/host/home.ts";
import { writeBundle } from "../../src/host/transfer/bundle/write.ts";
import { installBundle } from "../../src/host/transfer/install/install.ts";
import { folderMachine } from "./synthetic-bundle.ts";

const { home, folder, contents, options, killAt } = JSON.parse(process.argv[2]);

let changes = 0;
function count(owner, names) {
  for (const name of names) {
    const original = owner[name];
    owner[name] = function (...args) {
      if (++changes === killAt) process.kill(process.pid, "SIGKILL");
      return original.apply(this, args);
    };
  }
}
// Writes to an open file are not counted, since their number depends on how pipes cut the data.
const handle = await fs.open(process.execPath);
count(Object.getPrototypeOf(handle), ["truncate", "sync"]);
await handle.close();
count(fs, ["rename", "symlink", "rm", "writeFile", "appendFile", "chmod"]);
syncBuiltinESMExports();

const job = { home: findHome({ AIRLAB_HOME: home }), progress() {}, signal: new AbortController().signal };
try {
  const result = contents
    ? await writeBundle(job, contents, folder, options)
    : await installBundle(job, folderMachine(), folder, options);
  console.log(JSON.stringify({ changes, result }));
} catch (error) {
  console.log(JSON.stringify({ changes, error: error.message }));
}
