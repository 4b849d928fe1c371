import { lchown, lstat, mkdir, readdir, readlink, stat, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { exists, readText } from "../../../shared/system/files.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { asset } from "../../assets.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { realPathOf } from "../../system/real-path.ts";
import { isAirlabsCompose } from "../compose/compose-file.ts";
import { envFileOf, formatEnvFile } from "../compose/env-file.ts";
import { OVERRIDE_NAMES } from "../compose/overrides.ts";
import { walk } from "./walk.ts";

/** The parts of airlab's own folder that the host runs or builds from. */
const OWN_CODE = ["bin", "dist", "lib", "src", "scripts", "plugins", "images", "policy", "templates", "node_modules"];
const OWN_OTHER = [
  "Dockerfile",
  "package.json",
  "package-lock.json",
  ".npmrc",
  "vitest.config.js",
  "test",
  "bench",
  ".ci",
];

/** Each is several mounts, and a lab can make any number of them. */
export const MAX_FOUND = 50;

const MAX_LINKS = 200;

export const ownCode = (): string[] => OWN_CODE.map((name) => realPathOf(asset(name)));

export interface SettingsFiles {
  /** Files and folders that the host acts on. They need not exist. */
  paths: string[];
  labFiles: string[];
  /** The first of its links that may lead elsewhere in the lab than on the host. */
  links: string[];
  /** There were more than `MAX_FOUND` labs or repositories. */
  isCut: boolean;
}

/** What the host obeys in a folder: airlab itself, each lab's files, and Git's. Without `isThorough`, only near its top. */
export async function findSettings(
  root: string,
  lab: Lab,
  isThorough: boolean,
  skips: (folder: string) => boolean,
): Promise<SettingsFiles> {
  const packages = /^.*?\/node_modules(?=\/)/.exec(asset()) ?? [];
  const own = [...ownCode(), ...OWN_OTHER.map((name) => asset(name)), ...packages, process.execPath].map(realPathOf);
  const isOpen = (folder: string) =>
    isInside(root, folder) && !own.some((whole) => isInside(root, whole) && isInside(whole, folder));
  const labFiles = new Set([lab.file, asset("lab.yaml")].filter((file) => isOpen(realPathOf(dirname(file)))));
  const repositories = new Set([join(root, ".git")]);
  const links: string[] = [];
  const isSkipped = (folder: string) => skips(folder) || (folder !== root && own.includes(folder));
  for await (const { folder, entries, isGit } of walk(root, isSkipped, isThorough ? Infinity : 0)) {
    if (isGit) repositories.add(folder);
    for (const entry of entries) {
      if (entry.name === ".git") repositories.add(join(folder, entry.name));
      if (entry.isSymbolicLink() && links.length < MAX_LINKS && (await leadsOut(root, join(folder, entry.name))))
        links.push(join(folder, entry.name));
      if (entry.name === "lab.yaml") labFiles.add(join(folder, entry.name));
    }
  }
  const [labs = [], gits = []] = [labFiles, lab.config.git ? [] : repositories].map((found) =>
    [...found].slice(0, MAX_FOUND),
  );
  const paths = [...own, lab.file, lab.lockFile];
  for (const file of labs) paths.push(...(await filesOfLab(file)));
  for (const folder of gits) paths.push(...(await filesOfGit(folder)));
  if (isThorough) for (const folder of gits) paths.push(...(await hostsWorktrees(folder)));
  return {
    paths,
    labFiles: labs,
    links,
    isCut: labFiles.size > MAX_FOUND || (!lab.config.git && repositories.size > MAX_FOUND),
  };
}

async function leadsOut(root: string, link: string): Promise<boolean> {
  const text = await readlink(link).catch(() => "");
  return isAbsolute(text) || join(relative(root, dirname(link)), text).split("/")[0] === "..";
}

async function filesOfLab(file: string): Promise<string[]> {
  const beside = (name: string) => join(dirname(file), name);
  const files = [file, beside("lab.lock.json")];
  const compose = beside("compose.yaml");
  if (!(await isAirlabsCompose(compose))) return files;
  const envFile = envFileOf(compose);
  await standIn(envFile, () => writeFile(envFile, formatEnvFile({ COMPOSE_FILE: "compose.yaml" }), { flag: "wx" }));
  return [...files, compose, envFile, ...OVERRIDE_NAMES.map(beside)];
}

/** In a worktree or a submodule, .git is a file that says where the repository is. */
async function filesOfGit(folder: string): Promise<string[]> {
  if (!(await lstat(folder).catch(() => undefined))?.isDirectory()) return [folder];
  const [config = "", hooks = "", ...others] = ["config", "hooks", "config.worktree", "commondir"].map((name) =>
    join(folder, name),
  );
  if (!(await exists(join(folder, "HEAD")))) return [config, hooks];
  await standIn(hooks, () => mkdir(hooks));
  const text = await smallText(config);
  const top = basename(folder) === ".git" ? dirname(folder) : folder;
  const named = [...text.matchAll(/^\s*(hookspath|path)\s*=\s*"?(.*?)"?\s*$/gim)]
    .slice(0, 5)
    .map(([, key = "", path = ""]) => resolve(key.length > 4 ? top : folder, path));
  return [config, hooks, ...others, ...named];
}

/** The host's Git obeys these, and the lab's `git gc` would prune them, since it cannot see where they lead. */
async function hostsWorktrees(repository: string): Promise<string[]> {
  const parent = join(repository, "worktrees");
  const found: string[] = [];
  for (const name of (await readdir(parent).catch(() => [])).slice(0, MAX_FOUND)) {
    if (!(await smallText(join(parent, name, "gitdir"))).startsWith("/workspace/")) found.push(join(parent, name));
  }
  return found;
}

async function smallText(file: string): Promise<string> {
  const info = await stat(file).catch(() => undefined);
  return info?.isFile() && info.size < 2 ** 20 ? readText(file).catch(() => "") : "";
}

/** Only what exists can be mounted. Where this user cannot make it, nor can the lab. */
async function standIn(path: string, make: () => Promise<unknown>): Promise<void> {
  try {
    await make();
    const { uid, gid } = await stat(dirname(path));
    await lchown(path, uid, gid);
  } catch {
    // It is there already, or it is not root that made it.
  }
}
