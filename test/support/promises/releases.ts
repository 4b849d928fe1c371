import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asset } from "../../../src/host/assets.ts";

const FOLDER = asset("test/fixtures/releases");

/** Each commit whose interface and files are kept. `at` is a path among what it wrote. */
export const RELEASES = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name: commit }) => {
    const at = (...path) => join(FOLDER, commit, ...path);
    return { commit, at, read: (...path) => JSON.parse(readFileSync(at(...path), "utf8")) };
  });
