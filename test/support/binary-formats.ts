import { buffer } from "node:stream/consumers";
import { tarBlocks } from "../../src/host/system/tar-blocks.ts";

/** `bytes` zeros with little-endian numbers in them, each given as [offset, width, value]. */
function record(bytes, start, ...fields) {
  const result = Buffer.alloc(bytes);
  result.write(start, "latin1");
  for (const [offset, width, value] of fields) result.writeUIntLE(value, offset, width);
  return result;
}

/** An ELF file that has only this section, and the one with the names. */
export function elfWith(name, content) {
  const names = Buffer.from(`\0${name}\0`);
  const section = (nameAt, start, { length }) => record(64, "", [0, 4, nameAt], [24, 6, start], [32, 6, length]);
  const header = record(64, "\x7fELF\x02\x01", [40, 6, 64], [60, 2, 2], [62, 2, 0]);
  return Buffer.concat([header, section(0, 192, names), section(1, 192 + names.length, content), names, content]);
}

/** The section that Go's linker writes, for these lines of `go version -m`. */
export function goBuildInfo(compiler, lines, flags = 2) {
  const varint = (count) => (count < 128 ? [count] : [(count % 128) + 128, ...varint(count >> 7)]);
  const counted = (bytes) => Buffer.concat([Buffer.from(varint(bytes.length)), bytes]);
  const marker = Buffer.alloc(16, 0xf9);
  const list = Buffer.concat([marker, Buffer.from(lines.map((fields) => `${fields.join("\t")}\n`).join("")), marker]);
  return Buffer.concat([
    record(32, "\xff Go buildinf:", [15, 1, flags]),
    counted(Buffer.from(compiler)),
    counted(list),
  ]);
}

export const goProgram = (...args) => elfWith(".go.buildinfo", goBuildInfo(...args));

/** A zip of [name, content] pairs. With `wide`, sizes and offsets are in zip64's field. */
export function zipOf(members, { wide = false, method = 0 } = {}) {
  let [body, index] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, content] of members) {
    const name = Buffer.from(path);
    const numbers = [content.length, content.length, body.length];
    const extra = wide
      ? record(28, "", [0, 2, 1], [2, 2, 24], ...numbers.map((n, at) => [4 + 8 * at, 6, n]))
      : Buffer.alloc(0);
    const narrow = [24, 20, 42].map((offset, at) => [offset, 4, wide ? 0xffffffff : numbers[at]]);
    const entry = record(46, "PK\x01\x02", [10, 2, method], [28, 2, name.length], [30, 2, extra.length], ...narrow);
    index = Buffer.concat([index, entry, name, extra]);
    body = Buffer.concat([
      body,
      record(30, "PK\x03\x04", [26, 2, name.length], [28, 2, extra.length]),
      name,
      extra,
      content,
    ]);
  }
  return Buffer.concat([body, index, record(22, "PK\x05\x06", [12, 4, index.length], [16, 4, body.length])]);
}

/** A tar of files by their paths. A value of { link } makes a symbolic link. */
export function tarOf(files) {
  const entries = Object.entries(files).map(([path, value]) =>
    typeof value.link === "string"
      ? { path, type: "SymbolicLink", mode: 0o777, linkpath: value.link }
      : { path, type: "File", mode: 0o644, size: Buffer.byteLength(value), content: [Buffer.from(value)] },
  );
  return buffer(tarBlocks(entries));
}
