import { closeSync, openSync, readSync, statSync } from "node:fs";

/** A whole file, or a member of an archive that is not compressed. */
export interface Extent {
  file: string;
  start: number;
  bytes: number;
}

export function wholeFile(file: string): Extent {
  return { file, start: 0, bytes: statSync(file).size };
}

/** Gives fewer bytes at the extent's end, so a size from a damaged header cannot reach a neighbour. */
export function readAt({ file, start, bytes }: Extent, offset = 0, length = bytes): Buffer {
  const buffer = Buffer.alloc(Math.max(0, Math.min(length, bytes - offset)));
  if (buffer.length === 0) return buffer;
  const descriptor = openSync(file, "r");
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start + offset));
  } finally {
    closeSync(descriptor);
  }
}
