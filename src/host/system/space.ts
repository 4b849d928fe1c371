import { mkdir, statfs } from "node:fs/promises";
import { AirlabError } from "../../shared/error.ts";
import { formatBytes } from "../text/bytes.ts";

export const FULL_DISK_REMEDY = "Free some space, or set AIRLAB_HOME to a folder on a larger disk, and run this again.";

export async function freeBytes(folder: string): Promise<number> {
  await mkdir(folder, { recursive: true });
  const { bavail, bsize } = await statfs(folder);
  return bavail * bsize;
}

export async function requireSpace(folder: string, bytes: number, purpose: string): Promise<void> {
  const free = await freeBytes(folder);
  if (free >= bytes) return;
  throw new AirlabError(
    `The disk is too full: ${purpose} needs about ${formatBytes(bytes)} in ${folder}, and ${formatBytes(free)} is free.`,
    FULL_DISK_REMEDY,
  );
}
