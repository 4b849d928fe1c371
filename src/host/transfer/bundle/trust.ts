import { realpath, stat } from "node:fs/promises";
import { badInput } from "../../../shared/error.ts";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { isInside } from "../../../shared/system/inside.ts";

export interface TrustedKey {
  type: string;
  base64: string;
}

/** It takes no options, such as valid-before, since they would be ignored. */
export const KEY_LINE = /^(?:[^\s=]+\s+)?(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+)[ \t]+(AAAA[A-Za-z0-9+/]+=*)(?=\s|$)/;
const MAX_KEY_FILE_BYTES = 1 << 20;

/** One key a line, as in a .pub file. A name may come before it, and a comment after. */
export function parseKeys(text: string, file: string): TrustedKey[] {
  if (text.includes("PRIVATE KEY")) {
    throw badInput(`${file} is a private key.`, "Give its .pub file, and keep the private key where bundles are made.");
  }
  const lines = text.split("\n").map((line) => line.trim());
  const keys = lines.flatMap((line, index) => {
    if (!line || line.startsWith("#")) return [];
    const [, type, base64] = KEY_LINE.exec(line) ?? [];
    if (type && base64) return [{ type, base64 }];
    throw badInput(
      `Line ${index + 1} of ${file} is not an Ed25519, ECDSA or RSA public key.`,
      "Give the .pub file that `airlab keygen` wrote: one line of UTF-8, such as `ssh-ed25519 AAAA...`.",
    );
  });
  if (keys.length === 0) throw badInput(`${file} holds no key.`, "Give the .pub file that `airlab keygen` wrote.");
  return keys;
}

export function formatKeys(keys: TrustedKey[]): string {
  return keys.map(({ type, base64 }) => `${type} ${base64}\n`).join("");
}

export async function readKeys(file: string, bundleFolder?: string): Promise<TrustedKey[]> {
  const info = await ifPresent(stat(file));
  if (!info || info.isDirectory() || info.size > MAX_KEY_FILE_BYTES) {
    throw badInput(`${file} is not a public key's file.`, "Check --trust.");
  }
  if (bundleFolder !== undefined && (await isWithin(file, bundleFolder))) {
    throw badInput(
      `${file} lies in the bundle, so whoever changed the bundle could have changed it too.`,
      "Give --trust a copy of the key that reached this machine in another way.",
    );
  }
  return parseKeys(await readText(file), file);
}

/** Whether a path is this folder or lies below it, once links are followed. */
export async function isWithin(path: string, folder: string): Promise<boolean> {
  const [inner, outer] = await Promise.all([path, folder].map((each) => ifPresent(realpath(each))));
  return inner !== undefined && outer !== undefined && isInside(outer, inner);
}
