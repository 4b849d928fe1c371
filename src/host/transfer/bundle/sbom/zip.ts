import { type Extent, readAt } from "../extent.ts";

const END = "PK\x05\x06";
const END_BYTES = 22;
const RECORD_BYTES = 46;
const LOCAL_BYTES = 30;
const IN_ZIP64 = 0xffff_ffff;

/** The members of a zip that are stored as they are, which in a .conda package is all of them. */
export function storedMembers(zip: Extent): Map<string, Extent> {
  const tail = readAt(zip, Math.max(0, zip.bytes - 0xffff - END_BYTES));
  const end = tail.subarray(Math.max(0, tail.lastIndexOf(END, undefined, "latin1")));
  const members = new Map<string, Extent>();
  if (end.length < END_BYTES || end.toString("latin1", 0, 4) !== END) return members;
  let records = readAt(zip, end.readUInt32LE(16), end.readUInt32LE(12));
  while (records.length >= RECORD_BYTES) {
    const nameEnd = RECORD_BYTES + records.readUInt16LE(28);
    const extraEnd = nameEnd + records.readUInt16LE(30);
    const [, bytes = 0, offset = 0] = widened(records, records.subarray(nameEnd, extraEnd));
    const local = readAt(zip, offset, LOCAL_BYTES);
    if (records.readUInt16LE(10) === 0 && local.length === LOCAL_BYTES) {
      const start = offset + LOCAL_BYTES + local.readUInt16LE(26) + local.readUInt16LE(28);
      const name = records.toString("utf8", RECORD_BYTES, nameEnd);
      if (start + bytes <= zip.bytes) members.set(name, { file: zip.file, start: zip.start + start, bytes });
    }
    records = records.subarray(extraEnd + records.readUInt16LE(32));
  }
  return members;
}

/** A record's two sizes and its offset. Some writers put even small ones in zip64's extra field. */
function widened(record: Buffer, extra: Buffer): number[] {
  let at = 0;
  while (at + 4 <= extra.length && extra.readUInt16LE(at) !== 1) at += 4 + extra.readUInt16LE(at + 2);
  let wide = extra.subarray(at + 4);
  return [24, 20, 42].map((field) => {
    const value = record.readUInt32LE(field);
    if (value !== IN_ZIP64 || wide.length < 8) return value;
    const wider = Number(wide.readBigUInt64LE());
    wide = wide.subarray(8);
    return wider;
  });
}
