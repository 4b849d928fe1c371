import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll } from "vitest";
import { airlab } from "./cli.ts";
import { seedHome } from "./engine.ts";
import { BUILT_HOME, TEST_ENV, TEST_HOME } from "./home.ts";

Object.assign(process.env, TEST_ENV);
const hasOwnHome = TEST_HOME !== BUILT_HOME;
if (hasOwnHome) {
  rmSync(TEST_HOME, { recursive: true, force: true });
  await seedHome(TEST_HOME, ["store", "images", "builds"]);
  mkdirSync(join(TEST_HOME, "engine"));
  symlinkSync(join(BUILT_HOME, "engine/tools"), join(TEST_HOME, "engine/tools"));
}

afterAll(async () => {
  await airlab(["down"]);
  if (hasOwnHome) rmSync(TEST_HOME, { recursive: true, force: true });
});
