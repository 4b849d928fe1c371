import { basename, dirname, extname, join, resolve } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";
import { asset } from "../../assets.ts";
import { findHome } from "../../home.ts";
import { installedLabFile } from "./installed.ts";
import { type LabConfig, labSchema } from "./lab-schema.ts";

export interface Lab {
  file: string;
  lockFile: string;
  /** Where the built-in lab's models are locked. Any other lab has them in `lockFile`. */
  modelsFile?: string;
  config: LabConfig;
}

/** The lab that `--lab` names, else lab.yaml in `cwd`, else the installed one, else the built-in one. */
export async function openLab(chosen?: string, cwd = process.cwd()): Promise<Lab> {
  const file = chosen === undefined ? await defaultFile(cwd) : resolve(cwd, chosen);
  if (!(await exists(file))) throw badInput(`${file} does not exist.`, "Check --lab, or make one with `airlab init`.");
  const lab = { file, lockFile: lockFileOf(file), config: await readYamlFile(file, labSchema) };
  return file === asset("lab.yaml") ? { ...lab, modelsFile: join(findHome().root, "models.lock.json") } : lab;
}

function lockFileOf(file: string): string {
  return join(dirname(file), `${basename(file, extname(file))}.lock.json`);
}

async function defaultFile(cwd: string): Promise<string> {
  if (await exists(join(cwd, "lab.yaml"))) return join(cwd, "lab.yaml");
  // Passing over a misnamed file would build a lab that the user did not ask for.
  for (const name of ["lab.yml", "Lab.yaml", "LAB.YAML", "lab.yaml.txt"]) {
    if (await exists(join(cwd, name)))
      throw badInput(`There is a ${name} here, but no lab.yaml.`, "Rename it to lab.yaml.");
  }
  return (await installedLabFile(findHome())) ?? asset("lab.yaml");
}
