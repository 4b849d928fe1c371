import { realpathSync, statSync } from "node:fs";
import { dirname, extname, isAbsolute, relative, resolve } from "node:path";
import { badInput } from "../error.ts";
import { isInside } from "../system/inside.ts";
import { printable } from "../text/printable.ts";
import { headersOf, importsOf } from "./foreign.ts";
import { VERILOG } from "./kinds.ts";
import { readOnTrail, type TaskTrail } from "./naming.ts";
import { entriesOf, filesUnder, isFile, isFolder, typedPath } from "./paths.ts";
import { type Task, withEveryKey } from "./schema.ts";
import { casesOf } from "./tests.ts";

/** A task and the bytes of every file it needs. The judge sees only this, so it never touches the user's folder. */
export interface TaskSnapshot {
  task: Task;
  /** By path relative to the task's folder. */
  files: Map<string, Buffer>;
  /** Folders that the sources name, which a testbench may expect to write in. */
  folders: string[];
}

const MAX_BYTES = 256 * 2 ** 20;
const MAX_SOURCE_BYTES = 32 * 2 ** 20;
const HEADER = /\.(svh|vh|svi|inc|h)$/i;
const OUTPUT = /\.(vcd|fst|fsdb|log)$/i;

/** Reads the listed files, what they include, and the data files that their strings name. */
export function takeSnapshot(given: Task, trail?: TaskTrail): TaskSnapshot {
  const task = withEveryKey(given);
  const at = (path: string): string => resolve(task.folder, path);
  const listed = [...task.design, ...task.testbench, ...task.assertions, ...task.edit].map(at);
  const searched = [task.folder, ...task.include.map(at)];
  const homes = [...new Set([...searched, ...listed.map((file) => dirname(file))])].map((path) => realpathSync(path));
  const files = new Map<string, Buffer>();
  const folders = new Set<string>();
  const scanned = new Set<string>();
  const patterns = new Set<string>();
  let bytes = 0;

  const add = (file: string): Buffer => {
    const name = relative(task.folder, file);
    if (!files.has(name)) bytes += statSync(file).size;
    if (bytes > MAX_BYTES) {
      throw badInput(
        `With ${printable(name)}, the task's files exceed 256 MB.`,
        "Move what it does not read elsewhere.",
      );
    }
    const content = files.get(name) ?? readOnTrail(file, trail);
    files.set(name, content);
    return content;
  };

  const named = (path: string, ...by: string[]): string => {
    trail?.named({ path, by });
    return path;
  };

  /** `namer` is the source that holds the text, or else the task's folder. */
  const follow = (text: string, namer: string, isEditable: boolean, isInclude: boolean): void => {
    if (text.length > 1000 || text.includes("\0") || isAbsolute(text)) return;
    for (const base of namer === task.folder ? searched : [dirname(namer), ...searched]) {
      const file = typedPath(base, text);
      if (!isFile(file)) continue;
      // An editable file must not be able to pull the user's other files into the lab.
      const real = realpathSync(file);
      if (isEditable && !VERILOG.test(real) && !homes.some((home) => isInside(home, real))) continue;
      if (isInclude || VERILOG.test(file)) addSource(named(file, namer, base), isEditable);
      else if (!OUTPUT.test(file) || statSync(file).size < 2 ** 20) add(named(file, namer, base));
    }
    if (isInclude) return;
    const parent = dirname(typedPath(task.folder, text.endsWith("/") ? `${text}x` : text));
    if (text.includes("/") && isFolder(parent)) folders.add(relative(task.folder, parent));
    // A name that is put together at run time, as in $sformatf("vec%0d.hex", i) or {name, ".hex"}.
    if (/(^|%\w+[\w-]*)\.[a-z]\w{0,7}$/i.test(text) && !OUTPUT.test(text)) patterns.add(extname(`x${text}`));
  };

  const addSource = (file: string, byEditable = false): void => {
    if (scanned.has(file)) return;
    scanned.add(file);
    const name = relative(task.folder, file);
    if (statSync(file).size > MAX_SOURCE_BYTES) throw badInput(`${printable(name)} exceeds 32 MB.`, "Split the file.");
    const text = add(file).toString();
    const isEditable = task.edit.includes(name) || (byEditable && !listed.includes(file));
    for (const [, directive, string = ""] of text.matchAll(/(`include\s*)?"((?:[^"\\\n]|\\.){0,1000})"|\/\/.*/g)) {
      if (string) follow(string, file, isEditable, directive !== undefined);
    }
  };

  const addForeign = (file: string, broughtBy: typeof headersOf, bases: string[]): void => {
    if (scanned.has(file)) return;
    scanned.add(file);
    const text = add(file).toString();
    for (const brought of broughtBy(file, text, bases))
      addForeign(named(brought.file, file, brought.base), broughtBy, bases);
    for (const [, , string = ""] of text.matchAll(/(["'])([^"'\\\n]{1,1000})\1/g))
      follow(string.replace(/\{\w*\}/g, "%s"), file, false, false);
  };

  for (const file of listed) addSource(file);
  for (const file of task.dpi.map(at)) addForeign(file, headersOf, searched);
  const modules = [...task.cocotb.map((file) => dirname(at(file))), ...searched];
  for (const file of task.cocotb.map(at)) addForeign(file, importsOf, modules);
  for (const file of task.waivers.map(at)) add(file);
  // A macro can put a header's name together, so take the headers that it could mean.
  for (const file of searched.flatMap(entriesOf))
    if (HEADER.test(file) && isFile(file)) addSource(named(file, dirname(file)));
  const settings = casesOf(task).flatMap(({ keys: { plusargs, defines, parameters, env } }) => [
    ...plusargs,
    ...defines,
    ...Object.values(parameters),
    ...Object.values(env),
  ]);
  for (const arg of new Set(settings)) {
    follow(arg.slice(arg.indexOf("=") + 1).replaceAll('"', ""), task.folder, false, false);
  }
  for (const path of task.data.map(at))
    for (const file of filesUnder(path)) add(file === path ? file : named(file, path));
  if (patterns.size > 0)
    for (const file of filesUnder(task.folder)) if (patterns.has(extname(file))) add(named(file, task.folder));
  return { task, files, folders: [...folders] };
}

/** The snapshot with new content for its editable files. Content for any other path is ignored. */
export function withEdits(snapshot: TaskSnapshot, edits: Map<string, Buffer>): TaskSnapshot {
  const allowed = [...edits].filter(([path]) => snapshot.task.edit.includes(path));
  return { ...snapshot, files: new Map([...snapshot.files, ...allowed]) };
}
