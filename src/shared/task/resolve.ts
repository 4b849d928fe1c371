import { relative } from "node:path";
import { badInput } from "../error.ts";
import { printable } from "../text/printable.ts";
import { addCore, CORE, type CoreReader } from "./cores.ts";
import { expandSources } from "./file-list.ts";
import { type FileKind, isFileList, isPlainList, kindOfFile } from "./kinds.ts";
import { wordsOf } from "./list-words.ts";
import { outlineOfFile } from "./outline.ts";
import { isFolder, typedPath } from "./paths.ts";
import type { Task, TaskFile, ToolFlags } from "./schema.ts";
import { addFromSearchedFolders } from "./searched-folders.ts";
import { noSources, pathInTask, type Sources, type SourcesByKey, type TaskReading } from "./sources.ts";
import { takeFlag } from "./tool-flags.ts";

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

function placeOf(reading: TaskReading, typed: string): string {
  const { base, path } = pathInTask(reading, typed);
  return typedPath(base, path);
}

function folderAt(reading: TaskReading, typed: string): string {
  const path = placeOf(reading, typed);
  reading.trail?.named({ path, by: reading.by, isFolder: true });
  return path;
}

/** Expands the keys that list sources. */
export async function sourcesByKey(
  typed: TaskFile,
  reading: TaskReading,
  readCore?: CoreReader,
): Promise<SourcesByKey> {
  const roots = typed.cores.map((each) => folderAt(reading, each));
  const expand = async (entries: string[]): Promise<Sources> => {
    const found = noSources();
    for (const entry of entries) {
      if (CORE.test(entry)) await addCore(found, entry, roots, reading, readCore);
      else expandSources(reading, [entry], isFileList, found);
    }
    return found;
  };
  return {
    design: await expand(typed.design),
    testbench: await expand(typed.testbench),
    assertions: await expand(typed.assertions),
    edit: typed.edit && (await expand(typed.edit)),
  };
}

/** The task that typed keys and their sources make. */
export function resolveTask(typed: TaskFile, keys: SourcesByKey, reading: TaskReading): Task {
  const { folder, variables } = reading;
  const refuse = (problem: string, remedy: string): Error =>
    badInput(printable(`${reading.where}: ${problem}`), remedy);
  const local = (paths: string[]): string[] => unique(paths.map((path) => relative(folder, path) || "."));
  const plain = (entries: string[]): string[] => expandSources(reading, entries, isPlainList).files;
  const roles = [keys.design, keys.testbench, keys.assertions];
  const fromAll = <Item>(pick: (sources: Sources) => Item[]): Item[] => roles.flatMap(pick);

  const include = unique([...typed.include.map((each) => folderAt(reading, each)), ...fromAll((r) => r.include)]);
  const lost = include.find((path) => !isFolder(path));
  if (lost) throw refuse(`the include folder ${local([lost])} does not exist.`, "Check the path.");
  const onDemand = addFromSearchedFolders(keys, include, reading);
  const ofKind = (kind: FileKind, files = fromAll((r) => r.files)): string[] =>
    local(files.filter((file) => kindOfFile(file) === kind));
  const [foreign] = ofKind("other");
  if (foreign)
    throw refuse(
      `${foreign} is not Verilog, C or Python.`,
      "Remove it. A compiled C model goes in a library in lab.yaml.",
    );

  // A project's one list often names everything. If it would take the whole testbench, or its top, the other keys win.
  const inDesign = new Set(keys.design.files);
  const bench = keys.testbench.files.filter((file) => kindOfFile(file) === "verilog");
  const isTop = (file: string): boolean => outlineOfFile(file).declares.some(({ name }) => name === typed.top);
  const yields = bench.every((file) => inDesign.has(file)) || bench.some((file) => inDesign.has(file) && isTop(file));
  const claimed = new Set(local([...(yields ? keys.testbench.named : []), ...keys.assertions.named]));
  for (const file of local(keys.design.named)) claimed.delete(file);
  const design = ofKind("verilog", keys.design.files).filter((file) => !claimed.has(file));
  const assertions = ofKind("verilog", keys.assertions.files);
  const taken = new Set([...design, ...assertions]);
  const testbench = ofKind("verilog", keys.testbench.files).filter((file) => !taken.has(file));
  const cocotb = ofKind("python");
  if (testbench.length + cocotb.length === 0) {
    throw ofKind("c", keys.testbench.files).length > 0
      ? refuse("the testbench is all C.", "A C++ harness cannot be judged. Use a testbench in Verilog or cocotb.")
      : refuse("the testbench has no file of its own.", "List each file under one key.");
  }
  const twice = assertions.find((file) => design.includes(file));
  if (twice) throw refuse(`${twice} is under both design and assertions.`, "List each file under one key.");
  const native = keys.edit?.named.find((file) => kindOfFile(file) !== "verilog");
  if (native)
    throw refuse(
      `${local([native])} is not Verilog, so it cannot be under edit.`,
      "Take it out: such code could forge a verdict.",
    );

  const [timescale, other] = typed.timescale ? [typed.timescale] : unique(fromAll((r) => r.timescales));
  if (other) throw refuse(`its lists give the timescale as ${timescale} and as ${other}.`, "Set `timescale`.");
  const { flags, skipped } = typedFlags(typed.flags, reading);
  const value = (text: string): string => variables.inValue(text, reading);
  const values = (given: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(given).map(([name, text]) => [name, value(text)]));
  const signed = (args: string[]): string[] => args.map((arg) => (arg.startsWith("+") ? arg : `+${arg}`));

  folderAt(reading, ".");
  const colon = typed.finish?.lastIndexOf(":") ?? 0;
  const finishFile = typed.finish && local(plain([typed.finish.slice(0, colon).trim()]))[0];
  const isDataFolder = (path: string): boolean => isFolder(placeOf(reading, path));
  const { format: _, cores: __, ...rest } = typed;
  return {
    ...rest,
    ...{ folder, design, testbench, assertions, cocotb, timescale },
    dpi: ofKind("c"),
    waivers: unique([...ofKind("waivers"), ...local(plain(typed.waivers))]),
    onDemand: local(onDemand),
    edit: keys.edit ? ofKind("verilog", keys.edit.files) : design,
    include: local(include),
    data: local([
      ...typed.data.flatMap((path) => (isDataFolder(path) ? [folderAt(reading, path)] : plain([path]))),
      ...fromAll((r) => r.data),
    ]),
    env: variables.own,
    defines: [...fromAll((r) => r.defines), ...typed.defines],
    // The first of two plusargs wins.
    plusargs: [...signed(typed.plusargs), ...unique(fromAll((r) => r.plusargs))],
    tests: Object.fromEntries(
      Object.entries(typed.tests).map(([name, test]) => [
        name,
        { ...test, plusargs: signed(test.plusargs), parameters: values(test.parameters), env: values(test.env) },
      ]),
    ),
    libraries: typed.libraries.some((name) => name.startsWith("uvm"))
      ? typed.libraries
      : unique([...fromAll((r) => r.libraries), ...typed.libraries]),
    parameters: { ...Object.fromEntries(fromAll((r) => Object.entries(r.parameters))), ...values(typed.parameters) },
    flags: {
      verilator: unique([...fromAll((r) => r.flags.verilator), ...flags.verilator]),
      icarus: unique([...fromAll((r) => r.flags.icarus), ...flags.icarus]),
      c: unique([...fromAll((r) => r.flags.c), ...flags.c]),
    },
    notes: [
      ...new Map(fromAll((r) => r.notes).map((note) => [JSON.stringify(note), note])).values(),
      ...(skipped.length > 0 ? [{ file: reading.where, skipped }] : []),
    ],
    finish: finishFile ? { file: finishFile, line: Number(typed.finish?.slice(colon + 1)) } : undefined,
  };
}

function typedFlags(typed: ToolFlags, { where }: TaskReading): { flags: ToolFlags; skipped: string[] } {
  const { flags } = noSources();
  const skipped: string[] = [];
  for (const tool of ["verilator", "icarus", "c"] as const) {
    for (const words = typed[tool].flatMap((line) => wordsOf(line)); words.length > 0; ) {
      const { use, flag } = takeFlag(words, [tool], `${where}, under flags.${tool},`);
      if (use !== "none") (use === "pass" ? flags[tool] : skipped).push(flag);
    }
  }
  return { flags, skipped };
}
