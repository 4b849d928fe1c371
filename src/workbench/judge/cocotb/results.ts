import { dirname, isAbsolute, join, relative, resolve } from "node:path";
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
    traceback: z.string(),
  }),
);

/** One test in cocotb's results. The place is where it failed, or else its own. */
export interface CocotbTest extends Place {
  name: string;
  status: "passed" | "failed" | "skipped";
  message: string;
}

/** Undefined if cocotb wrote none. The run's copy of the task lies under `root`, and its folder is `cwd`. */
export async function readResults(file: string, root: string, cwd: string): Promise<CocotbTest[] | undefined> {
  if (!isFile(file)) return undefined;
  const { exitCode, output } = await runTool(["python3", "-I", "-S", join(IMAGE.share, "read_results.py"), file], {
    cwd: dirname(root),
  });
  if (exitCode !== 0) return undefined;
  return written.parse(JSON.parse(output)).map(({ name, status, message, traceback, ...own }) => {
    const frames = [...traceback.matchAll(/^\s*File "(.*)", line (\d+)/gm)].map(([, file = "", line]) => ({
      file,
      line: Number(line),
    }));
    const place = [own, ...frames].findLast(({ file }) => file && isInside(root, resolve(cwd, file)));
    return {
      name,
      status,
      message,
      ...(place && { file: isAbsolute(place.file) ? relative(cwd, place.file) : place.file, line: place.line }),
    };
  });
}
