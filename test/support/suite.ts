import { readdirSync } from "node:fs";
import { asset } from "../../src/host/assets.ts";
import { filesIn } from "./folders.ts";

export const SUITE = readdirSync(asset("examples/suite")).filter((name) => name !== "README.md");

/** A task of the suite: its shipped files, the file to edit, and a right and a wrong text for that file. */
export function suiteTask(name) {
  const folder = asset("examples/suite", name);
  const { "wrong.json": slip, ...answers } = filesIn(asset("test/fixtures/suite", name));
  const [[file, reference]] = Object.entries(answers);
  const change = JSON.parse(slip);
  const wrong = reference.replace(change.replace, () => change.with);
  return { folder, files: filesIn(folder), file, reference, wrong };
}
