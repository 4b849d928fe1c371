import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { errorCode } from "../../../shared/system/files.ts";
import { readRange } from "./chunks.ts";
import { AUDIT, isLitter, PARTS } from "./layout.ts";
import { Refusal } from "./problem.ts";
import { sideHashed } from "./side-hash.ts";

/** The most that a file which is read whole may have. */
export const MAX_TEXT_BYTES = 64 << 20;

/** A bundle's folder, on a file system that may have changed the case of its names. */
export interface Stick {
  folder: string;
  /** Each entry's path as the file system spells it, by that path in lower case. */
  names: Map<string, string>;
  /** Entries whose names differ from another's only in case. */
  twins: string[];
}

export interface Expected {
  hash?: string;
  bytes?: number;
}

/** It enters only the bundle's own two folders, and follows no link. */
export async function listStick(folder: string): Promise<Stick> {
  const stick: Stick = { folder, names: new Map(), twins: [] };
  async function list(prefix: string): Promise<void> {
    for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
      const path = `${prefix}${entry.name}`;
      const key = path.toLowerCase();
      if (isLitter(entry.name)) continue;
      if (entry.isDirectory() && (key === PARTS || key === AUDIT)) await list(`${path}/`);
      else if (stick.names.has(key)) stick.twins.push(path);
      else stick.names.set(key, path);
    }
  }
  await list("");
  return stick;
}

export function has({ names }: Stick, path: string): boolean {
  return names.has(path.toLowerCase());
}

/** The plain file at this path of the bundle, if it has the expected size. */
export async function locate(stick: Stick, path: string, bytes?: number): Promise<{ file: string; bytes: number }> {
  const name = stick.names.get(path.toLowerCase());
  if (name === undefined) {
    const [top = ""] = path.split("/");
    if (has(stick, top)) throw damaged(top, "it is a link or a file, where a folder must be");
    throw new Refusal([{ kind: "missing", path }]);
  }
  const file = join(stick.folder, name);
  const info = await lstat(file);
  if (info.isSymbolicLink()) throw damaged(path, "it is a link, which could lead outside the bundle");
  if (!info.isFile()) throw damaged(path, "it is not a plain file");
  if (bytes !== undefined && info.size !== bytes) {
    throw damaged(path, `it is ${info.size < bytes ? "truncated" : "too long"}, at ${info.size} bytes of ${bytes}`);
  }
  return { file, bytes: info.size };
}

/** A file's bytes. If a hash is expected, it throws after the last of them unless they have it. */
export async function* readChecked(
  stick: Stick,
  path: string,
  expected: Expected,
  read = readRange,
): AsyncGenerator<Buffer> {
  const { file, bytes } = await locate(stick, path, expected.bytes);
  let hash = "";
  try {
    const chunks = read(file, 0, bytes);
    yield* expected.hash ? sideHashed(chunks, bytes, (found) => (hash = found)) : chunks;
  } catch (error) {
    throw errorCode(error) === "EIO" ? damaged(path, "the medium cannot read it") : error;
  }
  if (expected.hash && hash !== expected.hash) throw damaged(path, "its content does not match its hash");
}

export async function readWhole(stick: Stick, path: string, hash?: string): Promise<Buffer> {
  if ((await locate(stick, path)).bytes > MAX_TEXT_BYTES) throw damaged(path, "it is larger than 64 MiB");
  return buffer(readChecked(stick, path, { hash }));
}

export function damaged(path: string, detail: string): Refusal {
  return new Refusal([{ kind: "damaged", path, detail }]);
}
