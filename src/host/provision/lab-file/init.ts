import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { exists, readText } from "../../../shared/system/files.ts";
import { asset } from "../../assets.ts";
import { writeUserFile } from "../../system/user-file.ts";

const FILES = ["lab.yaml", "lab.lock.json", "compose.yaml"];

/** Copies the default lab into a folder. It overwrites nothing. */
export async function initLab(folder: string): Promise<string[]> {
  const targets = FILES.map((name) => resolve(folder, name));
  for (const target of targets) {
    if (await exists(target)) throw badInput(`${target} already exists.`, "Edit it, or name another folder.");
  }
  await mkdir(folder, { recursive: true });
  for (const name of FILES) await writeUserFile(join(folder, name), await readText(asset(name)));
  return targets;
}
