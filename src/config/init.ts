import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { asset } from "../assets.ts";
import { badInput } from "../error.ts";
import { exists, readText, writeAtomically } from "../system/files.ts";

const FILES = ["lab.yaml", "lab.lock.json", "compose.yaml"];

/** Copies the default lab into a folder. It overwrites nothing. */
export async function initLab(folder: string): Promise<string[]> {
  const targets = FILES.map((name) => resolve(folder, name));
  for (const target of targets) {
    if (await exists(target)) throw badInput(`${target} already exists.`, "Edit it, or name another folder.");
  }
  await mkdir(folder, { recursive: true });
  for (const name of FILES) await writeAtomically(join(folder, name), await readText(asset(name)));
  return targets;
}
