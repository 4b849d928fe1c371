import { onTestFailed } from "vitest";
import { airlab } from "./cli.ts";
import { folderWith, read } from "./folders.ts";

export const argsFor = (model, ...args) => ["solve", "--endpoint", model.url, "--out", folderWith(), ...args];

/** Runs `airlab solve --json` on a scripted model. */
export async function solve(model, ...args) {
  const result = await airlab(argsFor(model, "--json", ...args));
  onTestFailed(() => console.error(result.stderr));
  return result;
}

export const recordOf = ({ tasks }) => JSON.parse(read(tasks[0].record));
