import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

/** A hash is written `ALGORITHM:HEX` everywhere. */
export const HASH_PATTERN = /^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;

export function hashOf(data: string | Uint8Array): string {
  return `sha256:${createHash("sha256").update(data).digest("hex")}`;
}

export async function hashFile(file: string, algorithm = "sha256"): Promise<string> {
  const hash = createHash(algorithm);
  for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return `${algorithm}:${hash.digest("hex")}`;
}

export function splitHash(hash: string): { algorithm: string; hex: string } {
  const [algorithm = "", hex = ""] = hash.split(":");
  return { algorithm, hex };
}

export function shortHash(hash: string): string {
  return splitHash(hash).hex.slice(0, 12);
}
