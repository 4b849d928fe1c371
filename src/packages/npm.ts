import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { badInput } from "../error.ts";
import { readText } from "../system/files.ts";
import { runProgram } from "../system/program.ts";
import type { ClientFactory, Package } from "./client.ts";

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

/** The host's npm. No package's install script is ever run. */
export const npmClient: ClientFactory = ({ signal }, scratch) => ({
  async resolve(request) {
    const cwd = await mkdtemp(join(scratch, "npm-"));
    await writeFile(join(cwd, "package.json"), "{}");
    const flags = ["--package-lock-only", "--package-lock", "--lockfile-version=3", "--ignore-scripts", "--no-audit"];
    const remedy = "Check the network, and versions.opencode and packages.npm in lab.yaml (`npm view NAME versions`).";
    await runProgram(["npm", "install", ...flags, "--legacy-peer-deps", ...request], { cwd, signal, remedy });
    return parseNpmLock(await readText(join(cwd, "package-lock.json")));
  },
  async download(packages, folder) {
    const specs = packages.map((pkg) => `${pkg.name}@${pkg.version}`);
    const remedy = "Check the network and npm's settings (`npm config list`).";
    await runProgram(["npm", "pack", "--ignore-scripts", "--loglevel=error", ...specs], {
      cwd: folder,
      signal,
      remedy,
    });
  },
  isFileOf: (pkg, name) => name === pkg.file,
});

/** The packages of a package-lock.json that a Debian x86-64 machine installs. */
export function parseNpmLock(text: string): Package[] {
  const entries: [string, Entry][] = Object.entries(JSON.parse(text).packages);
  const allows = (list: string[] | undefined, value: string) =>
    !list || list.includes(value) || list.every((item) => item.startsWith("!") && item !== `!${value}`);
  const isForeign = (e: Entry) =>
    e.optional && !(allows(e.os, "linux") && allows(e.cpu, "x64") && allows(e.libc, "glibc"));
  return entries
    .filter(([path, entry]) => path !== "" && !entry.inBundle && !isForeign(entry))
    .map(([path, { name = path.split("node_modules/").at(-1) ?? path, version, integrity, license, bin }]) => {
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
