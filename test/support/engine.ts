import { cpSync, linkSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listContainers } from "../../src/host/lab/containers.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { TEST_HOME } from "./home.ts";

/** Gives another home the test home's `store` or `images`. Links are quick, but share their owner. */
export async function seedHome(home, parts, { copy = false } = {}) {
  for (const part of parts) {
    for (const file of await listFiles(join(TEST_HOME, part))) {
      const [from, to] = [TEST_HOME, home].map((root) => join(root, part, file));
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
