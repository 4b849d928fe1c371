import { type Extent, readAt, wholeFile } from "./extent.ts";

const HEADER_BYTES = 64;
const SECTION_BYTES = 64;
const SHT_DYNAMIC = 6;
const DT_NEEDED = 1n;
/** Far above any table that is read here. */
const MAX_CONTENT_BYTES = 1 << 26;

/** The libraries that a 64-bit, little-endian program asks the loader for. Any other file needs none. */
export function neededLibraries(file: string): string[] {
  const program = wholeFile(file);
  const { sections } = sectionTable(program);
  const dynamic = sections.find((section) => section.readUInt32LE(4) === SHT_DYNAMIC);
  const strings = dynamic && sections[dynamic.readUInt32LE(40)];
  if (!dynamic || !strings) return [];
  const [entries, names] = [contentOf(program, dynamic), contentOf(program, strings)];
  const needed: string[] = [];
  for (let at = 0; at + 16 <= entries.length; at += 16) {
    if (entries.readBigUInt64LE(at) === DT_NEEDED)
      needed.push(stringAt(names, Number(entries.readBigUInt64LE(at + 8))));
  }
  return needed;
}

/** The content of such a program's section. */
export function sectionNamed(program: Extent, name: string): Buffer | undefined {
  const { sections, strings } = sectionTable(program);
  if (!strings) return undefined;
  const names = contentOf(program, strings);
  const found = sections.find((section) => stringAt(names, section.readUInt32LE(0)) === name);
  return found && contentOf(program, found);
}

/** The sections' headers, and that of the one which holds their names. */
function sectionTable(program: Extent): { sections: Buffer[]; strings?: Buffer } {
  const header = readAt(program, 0, HEADER_BYTES);
  if (header.length < HEADER_BYTES || header.toString("latin1", 0, 6) !== "\x7fELF\x02\x01") return { sections: [] };
  const table = readAt(program, Number(header.readBigUInt64LE(40)), header.readUInt16LE(60) * SECTION_BYTES);
  const length = Math.floor(table.length / SECTION_BYTES);
  const sections = Array.from({ length }, (_, index) => table.subarray(index * SECTION_BYTES));
  return { sections, strings: sections[header.readUInt16LE(62)] };
}

function contentOf(program: Extent, section: Buffer): Buffer {
  const bytes = Math.min(Number(section.readBigUInt64LE(32)), MAX_CONTENT_BYTES);
  return readAt(program, Number(section.readBigUInt64LE(24)), bytes);
}

const stringAt = (strings: Buffer, start: number) => strings.toString("latin1", start, strings.indexOf(0, start));
