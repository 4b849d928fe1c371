import { dirname, resolve } from "node:path";
import { isInside } from "../../../shared/system/inside.ts";
import { isFolder } from "../../../shared/task/paths.ts";
import { taskSchema } from "../../../shared/task/schema.ts";
import type { FoundBench } from "./benches.ts";
import type { TaskDraft } from "./draft.ts";
import { nearest, type Project } from "./project.ts";

/** What the makefile of cocotb tests sets. */
export function cocotbKeys(
  project: Project,
  { make, tests }: NonNullable<FoundBench["cocotb"]>,
  topCode: string,
): TaskDraft {
  const known = (names: string[]): [string, string][] =>
    names.flatMap((name) => (make.get(name) ? [[name, make.get(name) ?? ""]] : []));
  const named = make.names.filter(
    (name) => name.startsWith("PARAM_") && new RegExp(`\\b${name.slice(6)}\\s*=`).test(topCode),
  );
  const options = ["COMPILE_ARGS", "EXTRA_ARGS"].map((name) => make.get(name) ?? "").join(" ");
  const parameters = [
    ...known(named).map(([name, value]) => [name.slice(6), value]),
    ...[...options.matchAll(/(?<!\S)-(?:G|P ?\w+\.)(\w+)=(\S+)/g)].map(([, name, value]) => [name, value]),
  ];
  const defines = [...options.matchAll(/(?<!\S)(?:-D ?|\+define\+)(\w\S*)/g)].map(([, macro]) => macro);
  const python = tests.map((file) => project.text(file)).join("\n");
  const env = known([...make.exported].filter((name) => !name.startsWith("PARAM_") || python.includes(name))).filter(
    (pair) => taskSchema.shape.env.safeParse(Object.fromEntries([pair])).success,
  );
  const [unit, precision] = [make.get("COCOTB_HDL_TIMEUNIT") ?? "1ns", make.get("COCOTB_HDL_TIMEPRECISION") ?? "1ps"];
  const computed = named.filter((name) => !make.get(name));
  const simulator = make.get("SIM") ?? "";
  return {
    keys: {
      ...(parameters.length > 0 && { parameters: Object.fromEntries(parameters) }),
      ...(defines.length > 0 && { defines }),
      ...(env.length > 0 && { env: Object.fromEntries(env) }),
      ...(`${unit}/${precision}` !== "1ns/1ps" && { timescale: `${unit}/${precision}` }),
      ...(/^(icarus|verilator)$/.test(simulator) && { simulators: [simulator] }),
    },
    remarks: [
      ...(computed.length > 0 ? [`The makefile computes these, so they are not set: ${computed.join(", ")}.`] : []),
      ...(/^(icarus|verilator)$/.test(simulator)
        ? ["`simulators` is the makefile's. Without it, both give an opinion."]
        : []),
    ],
  };
}

/** The folders of the tests' own modules: those on the makefile's PYTHONPATH, and those that have one. */
export function moduleFolders(project: Project, { make, tests }: NonNullable<FoundBench["cocotb"]>): string[] {
  const home = dirname(tests[0] ?? "");
  const typed = (make.get("PYTHONPATH") ?? "").split(":").map((path) => resolve(home, path.trim()));
  const modules = project.named(/\.py$/);
  const imported = tests.flatMap((file) => [
    ...project.text(file).matchAll(/^\s*(?:from|import) +(?!cocotb|pyuvm)(\w[\w.]*)/gm),
  ]);
  const found = imported.flatMap(([, name = ""]) => {
    const tail = `/${name.replaceAll(".", "/")}.py`;
    // One word could as well be a module of Python's own, so it must be near.
    const offers = modules.filter(
      (file) => file.endsWith(tail) && (name.includes(".") || isInside(dirname(home), file)),
    );
    return nearest(offers, home)?.slice(0, -tail.length) ?? [];
  });
  return [...typed, ...found].filter((folder) => folder !== home && isFolder(folder));
}
