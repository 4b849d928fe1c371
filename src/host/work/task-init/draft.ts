import { dirname, relative } from "node:path";
import { isInside } from "../../../shared/system/inside.ts";
import { expandSources } from "../../../shared/task/file-list.ts";
import { C_SOURCE } from "../../../shared/task/kinds.ts";
import { readingOf } from "../../../shared/task/load.ts";
import { taskSchema } from "../../../shared/task/schema.ts";
import { some } from "../../../shared/text/some.ts";
import { type Bench, SOUNDS_LIKE_TEST } from "./benches.ts";
import { type Closure, closureOf } from "./closure.ts";
import { passLineIn } from "./pass-line.ts";
import { nearest, type Project } from "./project.ts";

/** The keys of a task, and what its reader should know of them. */
export interface Draft {
  keys: Record<string, unknown>;
  remarks: string[];
}

const IS_VERIFICATION = /\b(uvm_\w+|endclass|endprogram|endclocking)\b/;
/** What docs/verdicts.md forbids an editable file, as far as a glance shows. */
const NOT_EDITABLE =
  /`(define|undef)|\b(force|release|bind|alias)\s+\w|"DPI|\$(fopen|system|assert\w+|c\d*|writemem[bh]|deposit)\b/;
const LONG_SECONDS = 600;

export function draftTask(project: Project, bench: Bench): Draft {
  const local = (paths: string[]): string[] => [...new Set(paths)].map((path) => relative(project.folder, path) || ".");
  const lists = ownLists(project);
  const closure = closureOf(project, bench.file, bench.cocotb?.sources ?? lists.flatMap(({ files }) => files));
  const isBench = (file: string): boolean =>
    (file === bench.file && !bench.cocotb) ||
    SOUNDS_LIKE_TEST.test(project.pathOf(file)) ||
    IS_VERIFICATION.test(project.outline(file).code);
  const { design, testbench } = split(closure, isBench, bench);
  const list = design.length > 0 ? lists.find(({ files }) => design.every((file) => files.includes(file))) : undefined;
  const benchFiles = [...(list?.files.filter((file) => isBench(file) && !design.includes(file)) ?? []), ...testbench];

  const codeOf = (files: string[]): string => files.map((file) => project.outline(file).code).join("\n");
  const code = codeOf([...closure.files, ...closure.headers]);
  const editable = design.filter((file) => !NOT_EDITABLE.test(project.outline(file).code));
  const uvm = /\brun_test\s*\(/.test(code) ? uvmKeys(code) : undefined;
  const cocotb = bench.cocotb && cocotbKeys(project, bench.cocotb, project.outline(bench.file).code);
  return {
    keys: {
      format: 1,
      top: bench.top,
      design: local(list ? [list.file] : design),
      testbench: local([...benchFiles, ...dpiSources(project, code, bench.file), ...(bench.cocotb?.tests ?? [])]),
      ...((list || editable.length < design.length) && { edit: local(editable) }),
      ...(closure.include.length > 0 && { include: local(closure.include) }),
      pass: bench.cocotb || uvm ? undefined : passLineIn(codeOf([...closure.headers, ...testbench])),
      ...uvm?.keys,
      ...cocotb?.keys,
      ...((uvm || cocotb) && { timeout: LONG_SECONDS }),
    },
    remarks: [
      ...(uvm?.remarks ?? []),
      ...(cocotb?.remarks ?? []),
      ...(closure.missing.length > 0
        ? [`Not found, and perhaps not needed: ${closure.missing.join(", ")}. --sources names more folders.`]
        : []),
    ],
  };
}

/** The design is compiled first, so all that it needs is design too. */
function split(
  { files, needs }: Closure,
  isBench: (file: string) => boolean,
  bench: Bench,
): Record<"design" | "testbench", string[]> {
  const design = new Set(files.filter((file) => !isBench(file)));
  // Where every path sounds like a test, it tells nothing.
  if (design.size === 0 && bench.cocotb) design.add(bench.file);
  for (const file of design) for (const other of needs.get(file) ?? []) design.add(other);
  if (!bench.cocotb) design.delete(bench.file);
  return { design: files.filter((file) => design.has(file)), testbench: files.filter((file) => !design.has(file)) };
}

/** The project's file lists that airlab can read as they are. */
function ownLists(project: Project): { file: string; files: string[] }[] {
  return project
    .named(/\.(f|flist|vc)$/i)
    .filter((file) => isInside(project.folder, file))
    .flatMap((file) => {
      try {
        return { file, files: expandSources(readingOf(project.folder, file, []), [file]).files };
      } catch {
        return [];
      }
    })
    .sort((a, b) => a.files.length - b.files.length);
}

function dpiSources(project: Project, code: string, from: string): string[] {
  const imports = [...code.matchAll(/\bimport\s*"DPI(?:-C)?"([^;(]*)/g)].flatMap(
    ([, head = ""]) => /(\w+)\s*=/.exec(head)?.[1] ?? /(\w+)\s*$/.exec(head)?.[1] ?? [],
  );
  return imports.flatMap((name) => {
    const defines = new RegExp(`\\b${name}\\s*\\([^;{]{0,2000}\\)\\s*\\{`);
    return (
      nearest(
        project.named(C_SOURCE).filter((file) => defines.test(project.text(file))),
        dirname(from),
      ) ?? []
    );
  });
}

function uvmKeys(code: string): Draft {
  const classes = [...code.matchAll(/(\bvirtual\s+)?\bclass\s+(\w+)\s+extends\s+(\w+)/g)];
  const tests = new Set(["uvm_test"]);
  for (const base of tests) for (const [, , name = "", parent] of classes) if (parent === base) tests.add(name);
  const runnable = classes.flatMap(([, isVirtual, name = ""]) => (tests.has(name) && !isVirtual ? name : []));
  const [first, ...others] = runnable.toSorted((a, b) => Number(/base/.test(a)) - Number(/base/.test(b)));
  const isNamed = /\brun_test\s*\(\s*"\w/.test(code);
  return {
    keys: { libraries: ["uvm"], ...(first && !isNamed && { plusargs: [`+UVM_TESTNAME=${first}`] }) },
    remarks: [
      "It needs UVM in lab.yaml: see docs/projects.md.",
      ...(others.length > 0 && !isNamed ? [`Other UVM tests: ${some(others, 20)}.`] : []),
    ],
  };
}

function cocotbKeys(project: Project, { make, tests }: NonNullable<Bench["cocotb"]>, topCode: string): Draft {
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
