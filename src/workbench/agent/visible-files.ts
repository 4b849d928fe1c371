import { execFile } from "node:child_process";
import { basename, dirname } from "node:path";
import { promisify } from "node:util";
import { isGenerated } from "../../shared/task/paths.ts";

/** The files below a folder that match, in order: none that is hidden, that Git ignores, or that airlab wrote. */
export async function visibleFiles(root: string, globs: string[], { withIgnored = false } = {}): Promise<string[]> {
  const types = globs.flatMap((glob) => [glob, glob.toUpperCase()]);
  const args = [
    ...["--files", "--null", "--no-config", "--no-messages", "--glob=!node_modules", "--type=wanted"],
    ...types.map((glob) => `--type-add=wanted:${glob}`),
    ...(withIgnored ? ["--no-ignore", "--follow"] : []),
  ];
  // It exits with 1 when it finds nothing, and with 2 after a folder that it cannot read.
  const { stdout } = await promisify(execFile)("/usr/bin/rg", [...args, "--", root], { maxBuffer: 2 ** 28 }).catch(
    (error) => (typeof error.code === "number" ? (error as { stdout: string }) : Promise.reject(error)),
  );
  const isOwn = (path: string): boolean =>
    path.length <= root.length || (!basename(path).startsWith(".") && !isGenerated(path) && isOwn(dirname(path)));
  return stdout
    .split("\0")
    .filter((file) => file && isOwn(file))
    .sort();
}
