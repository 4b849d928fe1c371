import { dirname, join, relative, resolve } from "node:path";
import * as z from "zod";
import type { Place } from "../../../shared/check/result.ts";
import { IMAGE } from "../../../shared/policy/image.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { isFile } from "../../../shared/task/paths.ts";
import { runTool } from "../run/confined.ts";

const written = z.array(
  z.object({
    name: z.string(),
    module: z.string(),
    status: z.enum(["passed", "failed", "skipped"]),
    file: z.string(),
    line: z.number(),
    message: z.string(),
  }),
);

/** One test, in cocotb's results or in its log. */
export interface CocotbTest extends Place {
  name: string;
  status: "passed" | "failed" | "skipped";
  message: string;
}

/** A run's copy of the task lies under `root`, and its folder is `cwd`. */
export interface RunFolders {
  root: string;
  cwd: string;
}

/** A line of a traceback. */
export const FRAME = /^\s*File "(.*)", line (\d+)/;

/** Undefined for a place in Python's or cocotb's own files. */
export function placeInTask({ root, cwd }: RunFolders, file: string, line: number): Place | undefined {
  return file && isInside(root, resolve(cwd, file)) ? { file: relative(cwd, resolve(cwd, file)), line } : undefined;
}

/** Undefined if cocotb wrote none. */
export async function readResults(file: string, folders: RunFolders): Promise<CocotbTest[] | undefined> {
  if (!isFile(file)) return undefined;
  const command = ["python3", "-I", "-S", join(IMAGE.share, "read_results.py"), file];
  const { exitCode, output } = await runTool(command, { cwd: dirname(folders.root) });
  if (exitCode !== 0) return undefined;
  return written
    .parse(JSON.parse(output))
    .map(({ file, line, ...test }) => ({ ...test, ...placeInTask(folders, file, line) }));
}
