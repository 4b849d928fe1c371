import { open } from "node:fs/promises";

const SECTION_BYTES = 64;
const SHT_DYNAMIC = 6;
const DT_NEEDED = 1n;

/** The libraries that a 64-bit, little-endian program asks the loader for. Any other file needs none. */
export async function neededLibraries(file: string): Promise<string[]> {
  const handle = await open(file);
  const read = async (position: number, length: number) =>
    (await handle.read(Buffer.alloc(length), 0, length, position)).buffer;
  const contentOf = (section: Buffer) => read(Number(section.readBigUInt64LE(24)), Number(section.readBigUInt64LE(32)));
  try {
    const header = await read(0, 64);
    if (header.toString("latin1", 0, 6) !== "\x7fELF\x02\x01") return [];
    const count = header.readUInt16LE(60);
    const table = await read(Number(header.readBigUInt64LE(40)), count * SECTION_BYTES);
    const sections = Array.from({ length: count }, (_, index) => table.subarray(index * SECTION_BYTES));
    const dynamic = sections.find((section) => section.readUInt32LE(4) === SHT_DYNAMIC);
    const strings = dynamic && sections[dynamic.readUInt32LE(40)];
    if (!dynamic || !strings) return [];
    const [entries, names] = [await contentOf(dynamic), await contentOf(strings)];
    const needed: string[] = [];
    for (let at = 0; at < entries.length; at += 16) {
      if (entries.readBigUInt64LE(at) !== DT_NEEDED) continue;
      const start = Number(entries.readBigUInt64LE(at + 8));
      needed.push(names.toString("latin1", start, names.indexOf(0, start)));
    }
    return needed;
  } finally {
    await handle.close();
  }
}
