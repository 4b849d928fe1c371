import { dirname, relative } from "node:path";
import { isInside } from "../../../shared/system/inside.ts";
import { expandSources } from "../../../shared/task/file-list.ts";
import { C_SOURCE } from "../../../shared/task/kinds.ts";
import { readingOf } from "../../../shared/task/load.ts";
import { type FoundBench, SOUNDS_LIKE_TEST } from "./benches.ts";
import { type Closure, closureOf } from "./closure.ts";
import { cocotbKeys, moduleFolders } from "./cocotb-keys.ts";
import { passLineIn } from "./pass-line.ts";
import { nearest, type Project } from "./project.ts";
import { uvmKeys } from "./uvm-keys.ts";

/** The keys of a task, and what its reader should know of them. */
export interface TaskDraft {
  keys: Record<string, unknown>;
  remarks: string[];
}

const IS_VERIFICATION = /\b(uvm_\w+|endclass|endprogram|endclocking)\b/;
/** What docs/verdicts.md forbids an editable file, as far as a glance shows. */
const NOT_EDITABLE =
  /`(define|undef)|\b(force|release|bind|alias)\s+\w|"DPI|\$(fopen|system|assert\w+|c\d*|writemem[bh]|deposit)\b/;
const LONG_SECONDS = 600;

export function draftTask(project: Project, bench: FoundBench): TaskDraft {
  const local = (paths: string[]): string[] => [...new Set(paths)].map((path) => relative(project.folder, path) || ".");
  const lists = ownLists(project);
  const closure = closureOf(project, bench.file, bench.cocotb?.sources ?? lists.flatMap(({ files }) => files));
  const isBench = (file: string): boolean =>
    (file === bench.file && !bench.cocotb) ||
    SOUNDS_LIKE_TEST.test(project.pathOf(file)) ||
    IS_VERIFICATION.test(project.outline(file).code);
  const { design, testbench } = split(closure, isBench, bench);
  const list = design.length > 0 ? lists.find(({ files }) => design.every((file) => files.includes(file))) : undefined;
  const benchFiles = [...testbench, ...(list?.files.filter((file) => isBench(file) && !design.includes(file)) ?? [])];

  const codeOf = (files: string[]): string => files.map((file) => project.outline(file).code).join("\n");
  const code = codeOf([...closure.files, ...closure.headers]);
  const editable = design.filter((file) => !NOT_EDITABLE.test(project.outline(file).code));
  const include = [...closure.include, ...(bench.cocotb ? moduleFolders(project, bench.cocotb) : [])];
  const uvm = /\brun_test\s*\(/.test(code) ? uvmKeys(code) : undefined;
  const cocotb = bench.cocotb && cocotbKeys(project, bench.cocotb, project.outline(bench.file).code);
  return {
    keys: {
      format: 1,
      top: bench.top,
      design: local(list ? [list.file] : design),
      testbench: local([...benchFiles, ...dpiSources(project, code, bench.file), ...(bench.cocotb?.tests ?? [])]),
      ...((list || editable.length < design.length) && { edit: local(editable) }),
      ...(include.length > 0 && { include: local(include) }),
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
  bench: FoundBench,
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
