import { existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { ifPresent, readText } from "../../shared/system/files.ts";

/** By the number that statfs gives. */
const UNFIT_DISKS: Record<number, string> = {
  26985: "NFS",
  4283649346: "SMB",
  4266872130: "SMB",
  19780: "FAT",
  538032816: "exFAT",
  198183888: "Lustre",
  1196443219: "GPFS",
  16914839: "9P",
  12805120: "Ceph",
  1397113167: "AFS",
  1702057286: "FUSE",
  61791: "eCryptfs",
};

/** The path itself, or else the nearest folder above it that exists. */
export function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

/** The kind of file system that a path is on, or would be on, if an engine cannot keep its layers there. */
export function unfitDisk(path: string): string | undefined {
  return UNFIT_DISKS[statfsSync(nearestExisting(path)).type];
}

/** Where disks are mounted, each before those inside it. Only Linux says. */
export async function mountPoints(): Promise<string[]> {
  const table = (await ifPresent(readText("/proc/self/mounts"))) ?? "";
  return [...table.matchAll(/^\S+ (\S+) (?!autofs )/gm)]
    .map(([, path = ""]) => path.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8))))
    .sort();
}
