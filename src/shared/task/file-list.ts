import { readFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { badInput } from "../error.ts";
import { printable } from "../text/printable.ts";
import { isFileList } from "./kinds.ts";
import { wordsOf } from "./list-words.ts";
import { filesAt, isFile, isFolder, typedPath } from "./paths.ts";
import { TIMESCALE, type ToolFlags } from "./schema.ts";
import { noSources, pathInTask, type Sources, type TaskReading } from "./sources.ts";
import { takeFlag } from "./tool-flags.ts";
import type { Origin } from "./variables.ts";

const MAX_BYTES = 2 ** 22;
const UVM_HOME = /^(\+incdir\+|-I)?\$[{(]?UVM_HOME\b/;

/** Expands typed paths, and the file lists among them, into absolute paths and options. */
export function expandSources(
  reading: TaskReading,
  typed: string[],
  isList = isFileList,
  found = noSources(),
): Sources {
  const seen = new Set<string>();
  for (const entry of typed) {
    const { base, path } = pathInTask(reading, entry);
    for (const file of filesAt(base, path, reading.where)) {
      reading.trail?.named({ path: file, by: reading.by });
      if (isList(file)) new FileList(reading, file, [], found, seen).read();
      else for (const list of [found.files, found.named]) list.push(file);
    }
  }
  return found;
}

/** Reads a simulator's options as if they were the list `file`. */
export function addOptions(reading: TaskReading, file: string, options: string[], found: Sources): void {
  new FileList(reading, file, [], found, new Set()).readWords(wordsOf(options.join("\n")));
}

class FileList {
  private readonly origin: Origin;
  /** Tools disagree on where a list's paths start: at its own folder, the task's, or that of the list that named it. */
  private readonly bases: string[];
  private readonly skipped: string[] = [];

  constructor(
    private readonly reading: TaskReading,
    private readonly file: string,
    private readonly outer: string[],
    private readonly found: Sources,
    private readonly seen: Set<string>,
  ) {
    this.origin = { where: printable(file), by: [file] };
    this.bases = [dirname(file), reading.folder, ...outer.map((list) => dirname(list))];
  }

  read(): void {
    const { file, origin } = this;
    if (this.seen.has(file)) return;
    this.seen.add(file);
    const bytes = readFileSync(file);
    if (bytes.length > MAX_BYTES) throw badInput(`${origin.where} exceeds 4 MB.`, "Check that it is a file list.");
    const text = new TextDecoder().decode(bytes);
    if (text.includes("\0")) throw badInput(`${origin.where} is not UTF-8 text.`, "Save it as UTF-8, not UTF-16.");
    const words = wordsOf(text, (line) => this.isPath(line));
    // An empty list of assertions would turn their stages off, and so give a pass.
    if (words.length === 0 && this.outer.length === 0)
      throw badInput(`${origin.where} is an empty file list.`, "Write it again, or leave it out.");

    this.readWords(words);
  }

  readWords(words: string[]): void {
    const { file, found, reading } = this;
    words.reverse();
    while (words.length > 0) this.readWord(words.pop() ?? "", words);
    if (this.skipped.length > 0) found.notes.push({ file: relative(reading.folder, file), skipped: this.skipped });
  }

  /** `rest` has the next word last. */
  private readWord(word: string, rest: string[]): void {
    const { found } = this;
    if (word.startsWith("/*")) throw this.refuse("has a comment that never ends", "Close it with */.");
    const argumentOf = (option: RegExp): string | undefined => {
      const [start] = option.exec(word) ?? [];
      return start === undefined ? undefined : word.slice(start.length) || this.next(word, rest);
    };
    const readers: [RegExp, (value: string) => unknown][] = [
      [/^-[fF]$|^-file$/, (path) => this.addFiles(path, true)],
      [/^-v$/, (path) => this.addFiles(path)],
      [/^-y$|^-y(?=[./$])/, (path) => this.addFolder(path, found.searched, found.include)],
      [/^\+incdir\+/, (paths) => this.plusSeparated(paths).map((path) => this.addFolder(path, found.include))],
      [/^-I|^-(incdir|i)$|^--include$/, (path) => this.addFolder(path, found.include)],
      [/^\+libext\+|^-libext$/, (endings) => found.endings.push(...endings.split(/[+,]/).filter(Boolean))],
      [/^\+define\+/, (macros) => this.plusSeparated(macros).map((macro) => this.addDefine(macro))],
      [/^-D|^--?(define|d)$/, (macro) => this.addDefine(macro)],
      [/^-G|^-P|^-pvalue\+|^\+parameter\+/, (setting) => this.addParameter(setting)],
      [/^--?timescale(=|$)|^\+timescale\+/, (scale) => this.addTimescale(scale, rest)],
      [/^--?CFLAGS$/, (flags) => this.addCFlags(wordsOf(flags))],
      [/^-uvmhome$/, () => found.libraries.push("uvm")],
    ];
    const isUvm = word === "-uvm" || (word === "-ntb_opts" && rest.at(-1)?.startsWith("uvm") && rest.pop());
    if (isUvm || (UVM_HOME.test(word) && !this.reading.variables.has("UVM_HOME"))) {
      found.libraries.push("uvm");
      return;
    }
    for (const [option, read] of readers) {
      const value = argumentOf(option);
      if (value !== undefined) return void read(value);
    }
    if (/^\+uvm_/i.test(word)) found.plusargs.push(this.reading.variables.inValue(word, this.origin));
    else if (/^[-+]/.test(word)) this.addFlag(word, rest, ["verilator", "icarus"]);
    else this.addFiles(word);
  }

  private next(option: string, rest: string[]): string {
    const value = rest.pop();
    if (value === undefined) throw this.refuse(`ends after "${option}"`, "Give the option its value.");
    return value;
  }

  /** A + inside a string or brackets is part of the value. */
  private plusSeparated(values: string): string[] {
    return values.match(/(?:"[^"]*"|\([^)]*\)|[^+])+/g) ?? [];
  }

  private isPath(line: string): boolean {
    const names = [...line.matchAll(/\$[{(]?(\w+)/g)].map(([, name = ""]) => name);
    return names.every((name) => this.reading.variables.has(name)) && isFile(this.place(line, isFile).full);
  }

  private place(typed: string, exists: (path: string) => boolean): { base: string; path: string; full: string } {
    const { path, base: own } = this.reading.variables.inPath(typed, this.origin);
    const bases = own ? [own, ...this.bases] : this.bases;
    const isThere = (base: string): boolean =>
      path.includes("*") ? isFolder(dirname(typedPath(base, path))) : exists(typedPath(base, path));
    const base = bases.find(isThere) ?? bases[0] ?? "";
    return { base, path, full: typedPath(base, path) };
  }

  private addFiles(typed: string, isList = false): void {
    const { base, path } = this.place(typed, isFile);
    for (const file of filesAt(base, path, this.file)) {
      this.reading.trail?.named({ path: file, by: [this.file] });
      if (isList || isFileList(file))
        new FileList(this.reading, file, [this.file, ...this.outer], this.found, this.seen).read();
      else this.found.files.push(file);
    }
  }

  /** Simulators pass over a folder that is not there. */
  private addFolder(typed: string, ...lists: string[][]): void {
    const { full } = this.place(typed, isFolder);
    if (!isFolder(full)) return void this.skipped.push(`${typed} (no such folder)`);
    this.reading.trail?.named({ path: full, by: [this.file], isFolder: true });
    for (const list of lists) list.push(full);
  }

  /** It can name a file, which is then sought from the task's folder. */
  private value(typed: string): string {
    this.reading.trail?.named({ path: this.reading.folder, by: [this.file], isFolder: true });
    return this.reading.variables.inValue(typed, this.origin);
  }

  private addDefine(macro: string): void {
    this.found.defines.push(this.value(macro));
  }

  private addParameter(setting: string): void {
    const [, name, value] = /^(?:\w+\.)?([A-Za-z_][\w$]*)=(.+)$/.exec(setting) ?? [];
    if (!name || !value)
      throw this.refuse(`sets "${setting}", which is no parameter of the top module`, "Write it as -GNAME=VALUE.");
    this.found.parameters[name] = this.value(value);
  }

  private addTimescale(typed: string, rest: string[]): void {
    let scale = typed;
    // It may be written with spaces, as in the directive.
    for (let more = 0; more < 4 && !TIMESCALE.test(scale); more++) scale += rest.pop() ?? "";
    if (!TIMESCALE.test(scale)) throw this.refuse(`has the timescale "${typed}"`, "Write it as 1ns/1ps.");
    this.found.timescales.push(scale.replace(/\s/g, "").toLowerCase());
  }

  private addCFlags(words: string[]): void {
    words.reverse();
    for (let word = words.pop(); word !== undefined; word = words.pop()) {
      if (word.startsWith("-I")) this.addFolder(word.slice(2) || this.next(word, words), this.found.include);
      else this.addFlag(this.reading.variables.inValue(word, this.origin), words, ["c"]);
    }
  }

  private addFlag(word: string, rest: string[], tools: (keyof ToolFlags)[]): void {
    const pair = [word, ...rest.slice(-1)];
    const taken = takeFlag(pair, tools, this.origin.where);
    if (pair.length === 0) rest.pop();
    if (taken.use === "pass") this.found.flags[taken.tool].push(taken.flag);
    else if (taken.use === "skip") this.skipped.push(taken.flag);
  }

  private refuse(problem: string, remedy: string): Error {
    return badInput(printable(`${this.origin.where} ${problem}.`), remedy);
  }
}
