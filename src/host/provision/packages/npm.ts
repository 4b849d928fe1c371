import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { readText } from "../../../shared/system/files.ts";
import { type ClientFactory, NoBuild, type Package } from "./client.ts";
import { PLATFORMS, type Platform } from "./platform.ts";

interface Entry {
  name?: string;
  version: string;
  integrity?: string;
  license?: unknown;
  bin?: Record<string, string>;
  os?: string[];
  cpu?: string[];
  libc?: string[];
  optional?: boolean;
  inBundle?: boolean;
}

/** npm. No package's install script is ever run. */
export const npmClient: ClientFactory = ({ platform, scratch, run }) => ({
  async resolve(request) {
    const cwd = await mkdtemp(join(scratch, "npm-"));
    await writeFile(join(cwd, "package.json"), "{}");
    const flags = ["--package-lock-only", "--package-lock", "--lockfile-version=3", "--ignore-scripts", "--no-audit"];
    const remedy = "Check the network, and versions.opencode and packages.npm in lab.yaml (`npm view NAME versions`).";
    // Without --force, npm refuses a package that is for the lab's machine and not for this one.
    await run(["npm", "install", ...flags, "--legacy-peer-deps", "--force", ...request], { cwd, remedy });
    return parseNpmLock(await readText(join(cwd, "package-lock.json")), platform);
  },
  async download(packages, folder) {
    const specs = packages.map((pkg) => `${pkg.name}@${pkg.version}`);
    const remedy = "Check the network and npm's settings (`npm config list`).";
    await run(["npm", "pack", "--ignore-scripts", "--loglevel=error", ...specs], { cwd: folder, remedy });
  },
  async partials() {
    const cache = await run(["npm", "config", "get", "cache"], { cwd: scratch, remedy: "Repair npm's settings." });
    return { folder: join(cache.trim(), "_cacache", "tmp"), areNamed: false };
  },
  isFileOf: (pkg, name) => name === pkg.file,
});

/** The packages of a package-lock.json that Debian installs on this platform. */
export function parseNpmLock(text: string, platform: Platform): Package[] {
  const entries: [string, Entry][] = Object.entries(JSON.parse(text).packages);
  const allows = (list: string[] | undefined, value: string) =>
    !list || list.includes(value) || list.every((item) => item.startsWith("!") && item !== `!${value}`);
  const isForeign = (e: Entry) =>
    !(allows(e.os, "linux") && allows(e.cpu, PLATFORMS[platform].node) && allows(e.libc, "glibc"));
  const nameAt = (path: string) => path.split("node_modules/").at(-1) ?? path;
  const lacking = entries.filter(([, entry]) => !entry.optional && isForeign(entry)).map(([path]) => nameAt(path));
  if (lacking.length > 0) throw new NoBuild(lacking, "See `npm view NAME os cpu libc`.");
  return entries
    .filter(([path, entry]) => path !== "" && !entry.inBundle && !isForeign(entry))
    .map(([path, { name = nameAt(path), version, integrity, license, bin }]) => {
      const sha512 = /sha512-(\S+)/.exec(integrity ?? "")?.[1];
      if (!sha512) {
        throw badInput(
          `The npm package ${name} ${version} has no SHA-512 hash.`,
          "Use a version from the registry that has one.",
        );
      }
      const hash = `sha512:${Buffer.from(sha512, "base64").toString("hex")}`;
      const file = `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
      return {
        name,
        version,
        build: "any",
        hash,
        file,
        license: typeof license === "string" ? license : undefined,
        path,
        bin,
      };
    });
}
