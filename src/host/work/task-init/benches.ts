import { basename, dirname, join } from "node:path";
import { isInside } from "../../../shared/system/inside.ts";
import { HAS_COCOTB_TESTS } from "../../../shared/task/kinds.ts";
import { filesAt, isFile } from "../../../shared/task/paths.ts";
import { type MakeVariables, readMakefile } from "./makefile.ts";
import { nearest, type Project } from "./project.ts";

/** A testbench that a task could be written for. */
export interface FoundBench {
  top: string;
  /** The file that declares it. */
  file: string;
  /** cocotb's test modules, what their makefile says, and the sources that it lists. */
  cocotb?: { tests: string[]; make: MakeVariables; sources: string[] };
}

export const SOUNDS_LIKE_TEST =
  /(^|[/_.-])(tb|tbench|testbench(es)?|bench|tests?|sim|dv|verif\w*|vip|uvm|agents?|bfms?)([/_.\d-]|$)/i;

/** Those in the task's folder or below it, the likeliest first. */
export function findBenches(project: Project): FoundBench[] {
  const own = (pattern: RegExp): string[] => project.named(pattern).filter((file) => isInside(project.folder, file));
  const python = own(/\.py$/).filter((file) => HAS_COCOTB_TESTS.test(project.text(file)));
  const cocotb = python.flatMap((file) => cocotbBench(project, file) ?? []);

  const sources = own(/\.s?v$/i);
  const used = new Set(sources.flatMap((file) => [...project.outline(file).uses]));
  const verilog = sources.flatMap((file) => {
    const { declares, code } = project.outline(file);
    const drives = /\b(initial|always)\b/.test(code) || project.outline(file).uses.size > 0;
    // In a file of several modules, one may use another.
    const isUsedHere = (name: string): boolean =>
      code.split(new RegExp(`(?<![\\w$:]\\s?|\\bmodule\\s+|["_.])${name.replaceAll("$", "\\$")}\\s+[#\\w]`)).length > 1;
    return declares
      .filter(
        ({ kind, name, hasPorts }) =>
          /module|program/.test(kind) &&
          drives &&
          !hasPorts &&
          !used.has(name) &&
          !(declares.length > 1 && isUsedHere(name)),
      )
      .map(({ name }) => ({ top: name, file }));
  });
  const rank = ({ top, file }: FoundBench): number => {
    const { code } = project.outline(file);
    return (
      Number(SOUNDS_LIKE_TEST.test(top)) * 2 +
      Number(/\$(finish|stop)|run_test/.test(code)) -
      Number(/\$from_myhdl/.test(code)) * 3
    );
  };
  const distinct = new Map(cocotb.map((bench) => [`${bench.top} ${bench.cocotb?.tests}`, bench]));
  return [...distinct.values(), ...verilog.sort((a, b) => rank(b) - rank(a))];
}

/** Its top comes from the makefile beside it, from its own runner, or from its name. */
export function cocotbBench(project: Project, test: string, given?: string): FoundBench | undefined {
  const folder = dirname(test);
  const makefile = ["Makefile", "makefile"].map((name) => join(folder, name)).find(isFile);
  const read = readMakefile(makefile ? project.text(makefile) : "", folder);
  const modules = (read.get("COCOTB_TEST_MODULES") ?? read.get("MODULE") ?? "").split(/[, ]+/);
  const listed = modules.map((name) => join(folder, `${name.replaceAll(".", "/")}.py`)).filter(isFile);
  const make = listed.length === 0 || listed.includes(test) ? read : readMakefile("", folder);
  const sources = (make.get("VERILOG_SOURCES")?.split(/\s+/) ?? []).flatMap((path) =>
    path.includes("*") || isFile(join(folder, path)) || isFile(path) ? matches(folder, path) : [],
  );
  for (const file of sources) project.declare(file);
  const top = [
    given,
    make.get("COCOTB_TOPLEVEL") ?? make.get("TOPLEVEL"),
    /\b(?:hdl_)?toplevel\s*=\s*["'](\w+)["']/.exec(project.text(test))?.[1],
    basename(test, ".py").replace(/^(test|tb)_|_(test|tb)$/, ""),
  ].find((name) => name && project.declaring(name).length > 0);
  const offers = project.declaring(top ?? "");
  const file = offers.find((each) => sources.includes(each)) ?? nearest(offers, folder);
  return top && file
    ? { top, file, cocotb: { tests: listed.includes(test) ? listed : [test], make, sources } }
    : undefined;
}

function matches(folder: string, path: string): string[] {
  try {
    return filesAt(folder, path, "");
  } catch {
    return [];
  }
}
