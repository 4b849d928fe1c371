import { cpSync, linkSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listContainers } from "../../src/host/lab/containers.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { BUILT_HOME } from "./home.ts";

/** Gives another home parts of the built home, such as `store`. Links are quick, but share their owner. */
export async function seedHome(home, parts, { copy = false } = {}) {
  for (const part of parts) {
    for (const file of await listFiles(join(BUILT_HOME, part))) {
      const [from, to] = [BUILT_HOME, home].map((root) => join(root, part, file));
      mkdirSync(dirname(to), { recursive: true });
      (copy ? cpSync : linkSync)(from, to);
    }
  }
}

/** The names of all of a home's containers, in any state. */
export async function containersOf(engine, home) {
  const { lasting, abandoned } = await listContainers(engine, home);
  return [...lasting, ...abandoned].map(({ Names }) => Names[0]);
}
