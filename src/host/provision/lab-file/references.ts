import { basename, dirname, join } from "node:path";
import { IMAGE } from "../../../shared/policy/image.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { entriesOf } from "../../../shared/task/paths.ts";
import { findHome, type Home } from "../../home.ts";
import { realPathOf } from "../../system/real-path.ts";
import { installedVersionOf, installPaths } from "./installed.ts";
import type { LabConfig } from "./lab-schema.ts";
import { pathFrom } from "./run-settings.ts";

/** In a bundle and an installed version: each reference, in a folder that has its number in the list. */
export const BUNDLED_REFERENCES = "airlab/references";

export interface Reference {
  source: string;
  /** Where the workbench has it, read-only. */
  target: string;
}

/** The paths of a lab file's references. An installed lab has those that came with it, wherever they once lay. */
export function referencePaths(file: string, typed: string[]): string[] {
  const version = installedVersionOf(findHome(), file) && dirname(dirname(file));
  return typed.map((path, at) => {
    const [bundled] = version ? entriesOf(join(version, BUNDLED_REFERENCES, `${at}`)) : [];
    return bundled ?? pathFrom(file, path);
  });
}

/** Whether a path is part of what a signed bundle brought for the lab to read. */
export function isBundledReference(home: Home, path: string): boolean {
  const [versions, real] = [realPathOf(installPaths(home).versions), realPathOf(path)];
  const [id = ""] = real.slice(versions.length + 1).split("/");
  return isInside(versions, real) && isInside(join(versions, id, BUNDLED_REFERENCES), real);
}

export function referencesOf({ config }: { config: LabConfig }): Reference[] {
  const sources = [...new Set(config.references)];
  return sources.map((source, at) => {
    const isTaken = sources.findIndex((other) => basename(other) === basename(source)) < at;
    return { source, target: join(IMAGE.references, `${isTaken ? `${at + 1}-` : ""}${basename(source)}`) };
  });
}

/** All that lab.yaml lets the lab read of this machine, beyond its workspace. */
export const readablePaths = ({ mounts = [], references = [] }: LabConfig): string[] => [
  ...mounts,
  ...references.filter((path) => !isBundledReference(findHome(), path)),
];
