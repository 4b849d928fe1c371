import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, extname, join, resolve } from "node:path";
import * as z from "zod";
import { badInput } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";
import { asset } from "../../assets.ts";
import { findHome } from "../../home.ts";
import { realPathOf } from "../../system/real-path.ts";
import { installedLabFile } from "./installed.ts";
import { type LabConfig, labSchema } from "./lab-schema.ts";
import { referencePaths } from "./references.ts";
import { pathFrom } from "./run-settings.ts";
import { socketOf } from "./server.ts";

export interface Lab {
  file: string;
  lockFile: string;
  /** Where the built-in lab's models are locked. Any other lab has them in `lockFile`. */
  modelsFile?: string;
  config: LabConfig;
  /** The installed or built-in lab's file, if `file` only adds to that lab. The lock is then that lab's. */
  base?: string;
  /** Neither `--lab` nor a file in the current folder chose it. */
  isByDefault?: boolean;
}

/** The keys of a file that only adds to another lab. */
export const ADDED_KEYS = ["format", "mounts", "references", "limits", "server"];

/**
 * The lab that `--lab` names, else lab.yaml in `cwd`, else the installed one, else the built-in one. The last two get
 * what the project around `workspace` adds.
 */
export async function openLab(chosen?: string, cwd = process.cwd(), workspace = "."): Promise<Lab> {
  const file = chosen === undefined ? await fileIn(cwd) : resolve(cwd, chosen);
  if (file) return readLabFile(file);
  return withAdditions({ ...(await readLabFile(await usualFile())), isByDefault: true }, resolve(cwd, workspace));
}

/** A lab that nobody named, with the nearest lab.yaml at or above a folder if that only adds to it. */
export async function withAdditions(lab: Lab, folder: string): Promise<Lab> {
  if (!lab.isByDefault) return lab;
  for (let at = realPathOf(folder); at !== dirname(at); at = dirname(at)) {
    const file = join(at, "lab.yaml");
    if (!existsSync(file)) continue;
    // Anyone could have left one in /tmp. One that cannot be read may be some other program's.
    const found = (await stat(at)).mode & 0o002 ? undefined : await readLabFile(file).catch(() => undefined);
    return found?.base ? found : lab;
  }
  return lab;
}

async function readLabFile(file: string): Promise<Lab> {
  if (!(await exists(file))) throw badInput(`${file} does not exist.`, "Check --lab, or make one with `airlab init`.");
  const config = await readYamlFile(file, labSchema);
  config.mounts &&= config.mounts.map((typed) => pathFrom(file, typed));
  config.references &&= referencePaths(file, config.references);
  const lab = { file, lockFile: lockFileOf(file), config };
  if (file === asset("lab.yaml")) return { ...lab, modelsFile: join(findHome().root, "models.lock.json") };
  return (await onlyAdds(lab)) ? addTo(await readLabFile(await usualFile()), lab) : lab;
}

async function onlyAdds({ file, lockFile, config }: Lab): Promise<boolean> {
  const { mounts, references, limits, server } = config;
  if (!(mounts || references || limits || server) || (server && !socketOf(server.url))) return false;
  if (file === (await usualFile()) || (await exists(lockFile))) return false;
  return Object.keys(await readYamlFile(file, z.looseObject({}))).every((key) => ADDED_KEYS.includes(key));
}

function addTo(base: Lab, { file, config: own }: Lab): Lab {
  const { mounts = [], references = [], limits, server } = base.config;
  if (own.server && server && !socketOf(server.url))
    throw badInput(`${file} cannot replace the server of ${base.file}.`, "Take `server` out.");
  const added = {
    mounts: [...mounts, ...(own.mounts ?? [])],
    references: [...references, ...(own.references ?? [])],
    limits: { ...limits, ...own.limits },
    server: own.server ?? server,
  };
  return { ...base, file, base: base.file, config: { ...base.config, ...added } };
}

const usualFile = async (): Promise<string> => (await installedLabFile(findHome())) ?? asset("lab.yaml");

function lockFileOf(file: string): string {
  return join(dirname(file), `${basename(file, extname(file))}.lock.json`);
}

async function fileIn(cwd: string): Promise<string | undefined> {
  if (await exists(join(cwd, "lab.yaml"))) return join(cwd, "lab.yaml");
  // Passing over a misnamed file would build a lab that the user did not ask for.
  for (const name of ["lab.yml", "Lab.yaml", "LAB.YAML", "lab.yaml.txt"]) {
    if (await exists(join(cwd, name)))
      throw badInput(`There is a ${name} here, but no lab.yaml.`, "Rename it to lab.yaml.");
  }
  return undefined;
}
