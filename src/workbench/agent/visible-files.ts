import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { isInside } from "../../shared/system/inside.ts";
import { RESULTS_MARK } from "../../shared/task/paths.ts";

/** The files below a folder that match, in order: none that is hidden, that Git ignores, or that airlab wrote. */
export async function visibleFiles(root: string, globs: string[], { withIgnored = false } = {}): Promise<string[]> {
  const types = [...globs.flatMap((glob) => [glob, glob.toUpperCase()]), RESULTS_MARK];
  const args = [
    ...["--files", "--null", "--no-config", "--no-messages", "--glob=!node_modules", "--type=wanted"],
    ...types.map((glob) => `--type-add=wanted:${glob}`),
    ...(withIgnored ? ["--no-ignore", "--follow"] : []),
  ];
  // It exits with 1 when it finds nothing, and with 2 after a folder that it cannot read.
  const { stdout } = await promisify(execFile)("/usr/bin/rg", [...args, "--", root], { maxBuffer: 2 ** 28 }).catch(
    (error) => (typeof error.code === "number" ? (error as { stdout: string }) : Promise.reject(error)),
  );
  const files = stdout.split("\0").filter(Boolean).sort();
  const results = files.filter((file) => file.endsWith(`/${RESULTS_MARK}`));
  const written = results.map((mark) => dirname(mark)).filter((folder) => folder !== root);
  return files.filter((file) => !/\/\.[^/]*$/.test(file) && !written.some((folder) => isInside(folder, file)));
}
