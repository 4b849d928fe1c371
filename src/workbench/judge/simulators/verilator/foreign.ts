import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Diagnostic, finding } from "../../../../shared/check/result.ts";
import { IMAGE } from "../../../../shared/policy/image.ts";
import { C_SOURCE } from "../../../../shared/task/kinds.ts";
import { argumentsOf } from "../../../../shared/task/tool-flags.ts";
import type { JudgeJob } from "../../job.ts";
import { digestOf } from "../cache.ts";
import { allOrFirstFailure, cachedObject, findToolchain, runCompiler } from "./toolchain.ts";

/** In the staged task's folder. Every path is relative, so that an object's key is the same in each check. */
const OWN = ".airlab";
const MAX_HEADER_BYTES = 2 ** 25;
/** Verilator compiles a .c file as C++, so some are. */
const IS_CPP = /^\s*(extern\s+"C"|#\s*include\s*(<\w+>|"verilated\w*\.h"))|\bstd::/m;

export const isPlainC = (file: string, text: string): boolean =>
  file.endsWith(".c") && (!IS_CPP.test(text) || text.includes("__cplusplus"));

/** Whether one of the task's C flags is for compiling a file of that language. */
export const suitsLanguage = (flag: string, isC: boolean): boolean =>
  !flag.startsWith("-l") && (!flag.startsWith("-std=") || flag.includes("++") !== isC);

export const isUvmDpi = (file: string): boolean => basename(file) === "uvm_dpi.cc";

const foreignFiles = ({ libraries, snapshot }: JudgeJob): string[] => [
  ...libraries.flatMap(({ dpi }) => dpi),
  ...snapshot.task.dpi.filter((file) => C_SOURCE.test(file)),
];
export const hasUvmDpi = (job: JudgeJob): boolean => foreignFiles(job).some(isUvmDpi);

/** The C cannot be compiled before Verilator has written the declarations that it includes. */
export class NeedsHeader extends Error {}

/** Compiles the C of the task and its libraries, and returns what to link. `header` is Verilator's, of the DPI. */
export async function foreignObjects(job: JudgeJob, header?: string): Promise<string[]> {
  if (foreignFiles(job).length === 0) return [];
  const { task, files } = job.snapshot;
  const { flags, include } = await findToolchain(job);
  const cwd = stage(job, header);
  const folders = [".", OWN, ...task.include, ...job.libraries.flatMap((library) => library.include)];

  return allOrFirstFailure(job, foreignFiles(job), async (own, file) => {
    if (/\.(so|a|o)$/.test(file)) return file;
    const text = `${files.get(file) ?? readFileSync(file)}`;
    const isC = isPlainC(file, text);
    // Other simulators' compilers still take a call of a function that nothing declares.
    const language = isC
      ? ["-x", "c", "-std=gnu17", "-fpermissive", "-w", `-I${include}`, `-I${include}/vltstd`]
      : ["-x", "c++", ...flags, "-fpermissive"];
    const typed = argumentsOf(task.flags.c).filter((flag) => suitsLanguage(flag, isC));
    // From beside the copy, UVM's own source includes airlab's back end.
    if (isUvmDpi(file)) copyFileSync(resolve(cwd, file), join(cwd, OWN, "uvm_dpi.cc"));
    const source = isUvmDpi(file)
      ? ["-iquote", dirname(file), `${OWN}/uvm_dpi.cc`]
      : [file.startsWith("/") ? file : `./${file}`];
    const args = [...language, "-O1", ...typed, ...folders.map((folder) => `-I${folder}`), ...source];
    const expanded = await runCompiler(own, cwd, ["-E", ...args]).catch((error) => {
      throw header === undefined && /__Dpi\.h: No such file/.test(error.message) ? new NeedsHeader() : error;
    });
    return cachedObject(own, digestOf(expanded, ...args), cwd, async () => args);
  });
}

/** A copy of the task without its editable files, which must not become native code. */
function stage({ scratch, snapshot: { task, files } }: JudgeJob, header?: string): string {
  const root = mkdtempSync(join(scratch, "c-"));
  const cwd = join(root, task.folder);
  mkdirSync(join(cwd, OWN), { recursive: true });
  for (const [name, bytes] of files) {
    if (task.edit.includes(name) || bytes.length > MAX_HEADER_BYTES) continue;
    const file = join(root, resolve(task.folder, name));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, bytes);
  }
  copyFileSync(join(IMAGE.share, "uvm_hdl.c"), join(cwd, OWN, "uvm_hdl.c"));
  if (header !== undefined)
    for (const prefix of ["sim", "top", task.top]) writeFileSync(join(cwd, OWN, `V${prefix}__Dpi.h`), header);
  return cwd;
}

/** The compiler's and the linker's complaints about the user's C. */
export function readCompilerMessages(text: string): Diagnostic[] {
  const errors = [...text.matchAll(/^(?:\.\/)*(.+?):(\d+):(\d+): (?:fatal )?error: (.*)/gm)]
    .filter(([, file = ""]) => !/^(Vsim|group\d|\/opt\/sim\/)/.test(file))
    .map(([, file, line, column, message = ""]) =>
      finding("c-error", message, {
        ...{ file, line: Number(line), column: Number(column) },
        ...(message.includes("No such file") && {
          hint: "List its folder under `include`. C cannot include an editable file.",
        }),
      }),
    );
  const missing = new Set(
    [...text.matchAll(/undefined reference to `(?!V(erilated|sim))([^']+)'/g)].map(([, , name]) => name),
  );
  const hint = 'List its C source under `testbench`. In C++ it needs extern "C".';
  const harness = /multiple definition of `main'/.test(text)
    ? [
        finding("c-error", "The task's C has a main().", {
          hint: "A C++ harness cannot be judged. Leave that file out.",
        }),
      ]
    : [];
  return [
    ...errors,
    ...harness,
    ...[...missing].map((name) => finding("c-error", `Nothing defines the C function ${name}.`, { hint })),
  ];
}
