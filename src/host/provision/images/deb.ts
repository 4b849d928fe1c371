import { AirlabError } from "../../../shared/error.ts";

const SIGNATURE_BYTES = 8;
const HEADER_BYTES = 60;

/** The compressed tar of a Debian package's files. A .deb is an `ar` archive, and that is one member. */
export function debData(deb: Buffer): Buffer {
  for (let at = SIGNATURE_BYTES; at + HEADER_BYTES <= deb.length; ) {
    const name = deb.toString("ascii", at, at + 16);
    const size = Number(deb.toString("ascii", at + 48, at + 58));
    const start = at + HEADER_BYTES;
    if (!Number.isInteger(size) || size < 0 || start + size > deb.length) break;
    if (name.startsWith("data.tar")) return deb.subarray(start, start + size);
    at = start + size + (size % 2);
  }
  throw new AirlabError(
    "The locked busybox-static is not a Debian package.",
    "Run `airlab lock --update busybox-static`.",
  );
}
