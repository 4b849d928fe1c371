import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { isInside } from "../../../shared/system/inside.ts";
import { cacheFolder } from "../simulators/cache.ts";
import { runTool } from "./confined.ts";

/** Every way to put content somewhere, of those that Linux 5.13 can forbid. */
const WRITES = "write-file,remove-dir,remove-file,make-char,make-dir,make-reg,make-sock,make-fifo,make-block,make-sym";
const ABANDONED_MS = 7 * 24 * 3_600_000;

/**
 * What goes before a command so that it, and all that it starts, can write only in `folder` and /tmp, and read nothing
 * of HOME but `scratch`: the rest is other projects'. Landlock also keeps it out of other processes' memory and files.
 */
export function keptTo(folder: string, scratch: string): string[] {
  const outsideHome = ["/", "/home"].flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)));
  const readable = [scratch, ...outsideHome.filter((path) => !isInside(path, homedir()) && existsSync(path))];
  const rules = [
    ...[folder, tmpdir(), "/dev"].map((path) => `${WRITES}:${path}`),
    ...readable.map((path) => `read-file:${path}`),
  ].flatMap((rule) => ["--landlock-rule", `path-beneath:${rule}`]);
  return ["setpriv", "--landlock-access", `fs:read-file,${WRITES}`, ...rules, "env", `HOME=${folder}`];
}

/** The kernel, or the engine's seccomp filter, may be too old. */
export async function hasLandlock(): Promise<boolean> {
  return (await runTool([...keptTo(tmpdir(), tmpdir()), "true"], { cwd: tmpdir() })).exitCode === 0;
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
