import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { isInside } from "../../../shared/system/inside.ts";
import { cacheFolder } from "../simulators/cache.ts";
import { launch } from "./launcher.ts";

const ABANDONED_MS = 7 * 24 * 3_600_000;

let outsideHome: string[] | undefined;

/**
 * confine's rules, under which a command, and all that it starts, can write only in `folder` and /tmp, and read nothing
 * of HOME but `scratch`: the rest is other projects'. Landlock also keeps it out of other processes' memory and files.
 */
export function keptTo(folder: string, scratch: string): string[] {
  outsideHome ??= ["/", "/home"]
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)))
    .filter((path) => !isInside(path, homedir()) && existsSync(path));
  return [
    ...[folder, tmpdir(), "/dev"].map((path) => `w:${path}`),
    ...[scratch, ...outsideHome].map((path) => `r:${path}`),
  ];
}

/** The kernel, or the engine's seccomp filter, may be too old. */
export async function hasLandlock(): Promise<boolean> {
  const limits = { cwd: tmpdir(), seconds: 10, memoryBytes: 2 ** 30, fileBytes: 0, outputBytes: 1000, env: {} };
  return (await launch(["true"], { ...limits, rules: keptTo(tmpdir(), tmpdir()) }, () => true)).exitCode === 0;
}

/** Where a check works when /tmp is open to simulations. What a killed check left there goes after a week. */
export function guardedScratch(): string {
  const folder = cacheFolder("scratch");
  for (const old of readdirSync(folder).map((name) => join(folder, name))) {
    const changed = statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - changed > ABANDONED_MS) rmSync(old, { recursive: true, force: true });
  }
  return folder;
}
