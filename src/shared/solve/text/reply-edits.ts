import { basename } from "node:path";
import { VERILOG } from "../../task/kinds.ts";
import type { TaskSnapshot } from "../../task/snapshot.ts";
import { type Fence, fencesIn } from "../../text/fences.ts";
import { placeholdersIn } from "../placeholders.ts";
import { textIn } from "./prompt.ts";
import { hasReplacement, hunksIn, type Replacement, replaced, replacementsIn } from "./search-replace.ts";
import { type CodeUnit, replaceUnits, unitsIn } from "./units.ts";

/** What a reply in words does to a task's files. */
export interface ReplyEdits {
  /** The new text of each editable file that it changes. */
  files: Map<string, string>;
  /** For the model: why a part of the reply was not taken. */
  refusals: string[];
}

const CODE = /^(|(system-?)?verilog|s?vh?|sva|hdl|vlog|text|plaintext|code)$/i;
const MAX_BLOCKS = 100;

/** Takes whole files, search-and-replace blocks and diffs from a reply. `snapshot` has the files as they now are. */
export function editsIn(reply: string, snapshot: TaskSnapshot): ReplyEdits {
  const reader = new ReplyReader(reply.replaceAll("\r\n", "\n"), snapshot);
  reader.read();
  return reader.edits();
}

class ReplyReader {
  readonly #before = new Map<string, string>();
  readonly #now: Map<string, string>;
  readonly #refusals = new Set<string>();
  /** The file that declares each module. */
  readonly #owners = new Map<string, string>();
  /** The files that this reply gave whole. */
  readonly #written = new Set<string>();

  constructor(
    private readonly reply: string,
    private readonly snapshot: TaskSnapshot,
  ) {
    for (const path of snapshot.files.keys()) {
      const isEditable = snapshot.task.edit.includes(path);
      if (!isEditable && !VERILOG.test(path)) continue;
      const text = textIn(snapshot, path);
      if (isEditable) this.#before.set(path, text);
      for (const { name } of unitsIn(text)) this.#owners.set(name, path);
    }
    this.#now = new Map(this.#before);
  }

  read(): void {
    const fences = fencesIn(this.reply).slice(0, MAX_BLOCKS);
    const diffs = fences.filter(({ info, isClosed }) => isClosed && /^(diff|patch)$/i.test(info));
    const blocks = [
      ...replacementsIn(this.reply),
      ...diffs.flatMap(({ body, start }) =>
        hasReplacement(body) ? [] : hunksIn(body, this.reply.indexOf(body, start)),
      ),
    ];
    for (const block of blocks.slice(0, MAX_BLOCKS)) this.#replace(block);

    const code = fences.filter((fence) => !diffs.includes(fence) && !hasReplacement(fence.body));
    // Marks that end code which had no opening ones look like the start of a block.
    const hasBlock = fences.some(({ isClosed, body }) => isClosed || unitsIn(body).length > 0);
    const bare = hasBlock || blocks.length > 0 ? [] : bareCode(this.reply);
    for (const fence of bare.length > 0 ? bare : code) this.#write(fence);
  }

  edits(): ReplyEdits {
    const files = new Map([...this.#now].filter(([path, text]) => text.trim() !== this.#before.get(path)?.trim()));
    return { files, refusals: [...this.#refusals] };
  }

  #replace(block: Replacement): void {
    const named = this.#nameIn(this.#linesBefore(block.start, 3));
    if (named && !this.#now.has(named)) return void this.#protect(named);
    const fitsIn = (path: string) => replaced(this.#now.get(path) ?? "", block).map((text) => ({ path, text }));
    const [fit, another] = (named ? [named] : [...this.#now.keys()]).flatMap(fitsIn);
    const first = JSON.stringify(block.search.join("\n").trim().split("\n", 1)[0]?.slice(0, 80));
    if (!fit) this.#refusals.add(`The lines that start with ${first} are not in the file. Copy them exactly.`);
    else if (another) this.#refusals.add(`The lines that start with ${first} occur twice. Give more of them.`);
    else this.#put(fit.path, fit.text);
  }

  #write({ info, body, start, isClosed }: Fence): void {
    const comment = /^\s*(?:\/\/|#|\/\*)(.{0,200})/.exec(body)?.[1] ?? "";
    const label = this.#linesBefore(start, 1);
    const named = this.#nameIn(info) ?? this.#nameIn(label) ?? this.#nameIn(comment);
    if (!this.#nameIn(info) && !CODE.test(info.split(/\s/, 1)[0] ?? "") && (!named || VERILOG.test(named))) return;
    const units = unitsIn(body);
    if (!isClosed && (units.length === 0 || units.some(({ end }) => end === undefined)))
      return void this.#refusals.add("Your code broke off before its end.");
    if (units.length > 0) return void this.#writeUnits(body, units, named);
    // A header of macros, or a file of data, has no module to know it by. A fragment must not replace a design.
    const isWholeFile = named && this.#now.has(named) && unitsIn(this.#now.get(named) ?? "").length === 0;
    if (isWholeFile) this.#put(named, body);
  }

  #writeUnits(body: string, all: CodeUnit[], named: string | undefined): void {
    const ownerOf = ({ name }: CodeUnit) => this.#owners.get(name);
    const foreign = all.filter((unit) => ownerOf(unit) && !this.#now.has(ownerOf(unit) as string));
    for (const unit of foreign) this.#protect(ownerOf(unit) as string);
    // Models like to add a testbench of their own, which the judge would refuse.
    const unwanted = all.filter((unit) => foreign.includes(unit) || (!ownerOf(unit) && isTestbench(body, unit)));
    const units = all.filter((unit) => !unwanted.includes(unit));
    const paths = new Set(units.flatMap((unit) => ownerOf(unit) ?? []));
    if (units.length === 0) return;
    if (paths.size === 0) {
      const [only, second] = this.#now.keys();
      const path = named ?? (second ? undefined : only);
      if (!path) return void this.#refusals.add("Put the file's name on the line before its code.");
      if (!this.#now.has(path)) return void this.#protect(path);
      paths.add(path);
    }
    const [first] = paths;
    for (const path of paths) {
      const own = units.filter((unit) => (ownerOf(unit) ?? first) === path);
      const others = all.filter((unit) => !own.includes(unit));
      this.#merge(
        path,
        replaceUnits(body, others, () => ""),
      );
    }
  }

  /** The code replaces the file if it has all of the file's modules. Otherwise the rest of the file stays. */
  #merge(path: string, code: string): void {
    const current = this.#now.get(path) ?? "";
    const [old, given] = [unitsIn(current), unitsIn(code)];
    const textOf = ({ start, end }: CodeUnit) => code.slice(start, end);
    const isOld = ({ name }: CodeUnit) => old.some((unit) => unit.name === name);
    const successor = ({ name }: CodeUnit) => given.findLast((unit) => unit.name === name);
    // A reply may quote the file as it was, after the fix.
    if (this.#written.has(path) && code.trim() === this.#before.get(path)?.trim()) return;
    const isWhole = old.every(successor) || (!given.some(isOld) && !this.#written.has(path) && old.length === 1);
    if (isWhole) this.#put(path, withSurroundings(code, given, current, old));
    else {
      const kept = replaceUnits(current, old.filter(successor), (unit) => textOf(successor(unit) as CodeUnit));
      this.#put(path, [kept.trimEnd(), ...given.filter((unit) => !isOld(unit)).map(textOf)].join("\n\n"));
    }
    this.#written.add(path);
  }

  #put(path: string, text: string): void {
    const line = placeholdersIn(text).find((found) => !this.#before.get(path)?.includes(found));
    if (line) this.#refusals.add(`"${line}" stands in for code, so ${path} was not changed. Write it out in full.`);
    else this.#now.set(path, `${text.replace(/^\n+/, "").trimEnd()}\n`);
  }

  #protect(path: string): void {
    this.#refusals.add(`${path} is protected. You may change only ${[...this.#now.keys()].join(", ")}.`);
  }

  #linesBefore(place: number, count: number): string {
    const lines = this.reply.slice(Math.max(0, place - 600), place).split("\n");
    return lines
      .filter((line) => line.trim())
      .slice(-count)
      .join("\n");
  }

  /** The file of the task that a text names. Of several, the last that may be changed. */
  #nameIn(text: string): string | undefined {
    const named = [...this.snapshot.files.keys()].flatMap((path) => {
      const name = text.includes(path) ? path : basename(path);
      const at = text.lastIndexOf(name);
      const isWord = at >= 0 && !/\w/.test(text[at - 1] ?? "") && !/\w/.test(text[at + name.length] ?? "");
      return isWord ? { path, end: at + name.length, length: name.length, isOwn: Number(this.#now.has(path)) } : [];
    });
    return named.sort((a, b) => a.isOwn - b.isOwn || a.end - b.end || a.length - b.length).at(-1)?.path;
  }
}

/** A module with no ports that acts by itself. */
function isTestbench(text: string, { start, end }: CodeUnit): boolean {
  const code = text.slice(start, end);
  return /^module\s+[\w$]+\s*(\(\s*\))?\s*;/.test(code) && /\binitial\b/.test(code);
}

/** A model that gives only the modules does not mean to drop the licence and directives before, or the `bind` after. */
function withSurroundings(code: string, given: CodeUnit[], current: string, old: CodeUnit[]): string {
  const around = (text: string, units: CodeUnit[]) => [
    text.slice(0, units[0]?.start ?? 0),
    text.slice(units.at(-1)?.end ?? text.length),
  ];
  const [[head = "", tail = ""], [oldHead = "", oldTail = ""]] = [around(code, given), around(current, old)];
  return head.trim() || tail.trim()
    ? (head.trim() ? "" : oldHead) + (tail.trim() ? code : code.trimEnd() + oldTail)
    : oldHead + code.trim() + oldTail;
}

/** Code that starts a line of a reply with no fence. */
function bareCode(reply: string): Fence[] {
  const start = reply.search(/^[ \t]*(`timescale|`default_nettype|(module|package|interface)[ \t]+\w+\s*[#(;])/m);
  const end = start + (unitsIn(reply.slice(start)).at(-1)?.end ?? Number.NaN);
  return start >= 0 && end > start ? [{ info: "", body: reply.slice(start, end), start, end, isClosed: true }] : [];
}
