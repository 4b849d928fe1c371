import { readFileSync } from "node:fs";
import { basename, dirname, join, posix, relative } from "node:path";
import { IMAGE } from "../../../shared/policy/image.ts";
import { C_SOURCE, VERILOG } from "../../../shared/task/kinds.ts";
import { entriesOf, isFile } from "../../../shared/task/paths.ts";
import { argumentsOf } from "../../../shared/task/tool-flags.ts";
import type { JudgeJob } from "../job.ts";
import { isPlainC, isUvmDpi, suitsLanguage } from "../simulators/verilator/foreign.ts";

/** Accellera's UVM has a back door for these, under these macros. The others get airlab's. */
const UVM_BACK_END: Record<string, string> = { vcs: "VCS", xcelium: "XCELIUM", questa: "QUESTA" };

export interface ForeignPlan {
  /** The libraries' C, by its path in the hand-off. */
  files: Map<string, Buffer>;
  /** For each source, the run script's command that compiles it. */
  commands: string[][];
}

/** How the C of a task and its libraries is built outside. `cwd` is the task's folder in the hand-off. */
export function planForeign({ libraries, snapshot }: JudgeJob, simulator: string, cwd: string): ForeignPlan {
  const { task } = snapshot;
  const files = new Map<string, Buffer>();
  const folders = [cwd, ...task.include.map((folder) => posix.join(cwd, folder))];
  const sources = task.dpi.filter((file) => C_SOURCE.test(file)).map((file) => [posix.join(cwd, file), file] as const);
  const texts = new Map(sources.map(([path, file]) => [path, `${snapshot.files.get(file)}`]));
  const macros: string[] = [];

  for (const { name, folder, dpi, include } of libraries.filter(({ dpi }) => dpi.length > 0)) {
    const placeOf = (path: string): string => posix.join("libraries", name, relative(folder, path));
    for (const file of [...dpi.map((each) => dirname(each)), ...include].flatMap(entriesOf))
      if (isFile(file) && (/\.h$/i.test(file) || !VERILOG.test(file))) files.set(placeOf(file), readFileSync(file));
    folders.push(...include.map(placeOf));
    for (const file of dpi) {
      let path = placeOf(file);
      if (isUvmDpi(file) && UVM_BACK_END[simulator]) macros.push(`-D${UVM_BACK_END[simulator]}`);
      else if (isUvmDpi(file)) {
        // From beside the copy, UVM's own source includes airlab's back end.
        folders.push(dirname(path));
        path = posix.join("libraries", `${name}-airlab`, basename(file));
        files.set(path, readFileSync(file));
        files.set(posix.join(dirname(path), "uvm_hdl.c"), readFileSync(join(IMAGE.share, "uvm_hdl.c")));
      }
      texts.set(path, readFileSync(file, "utf8"));
    }
  }

  const commands = [...texts].map(([path, text]) => {
    if (/\.(so|a|o)$/.test(path)) return ["prebuilt", path];
    const isC = isPlainC(path, text);
    const flags = argumentsOf(task.flags.c).filter((flag) => suitsLanguage(flag, isC));
    return ["foreign", isC ? "c" : "c++", path, ...macros, ...flags, ...folders.map((folder) => `-I${folder}`)];
  });
  return { files, commands };
}
