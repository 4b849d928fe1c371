import { badInput } from "../../../shared/error.ts";
import { MAX_PART_BYTES } from "./manifest.ts";

export const DEFAULT_PART_BYTES = 2 ** 30;
const MIN_PART_BYTES = 2 ** 16;

/** As `split` reads sizes: M and MiB count in 1024s, and MB in 1000s. */
export function parsePartSize(text: string): number {
  const [, number, prefix = "", suffix = ""] = /^(\d+(?:\.\d+)?) ?(?:([kmg])(ib|b)?|b)?$/i.exec(text.trim()) ?? [];
  const remedy = "Give --part-size a size from 64KiB to just under 4GiB, such as 500MB or 2GiB.";
  if (!number) throw badInput(`"${text}" is not a size.`, remedy);
  const power = prefix ? "kmg".indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Math.floor(Number(number) * (suffix.toLowerCase() === "b" ? 1000 : 1024) ** power);
  if (bytes > MAX_PART_BYTES) throw badInput(`A part of ${text} would not fit in a file on FAT32.`, remedy);
  if (bytes < MIN_PART_BYTES) throw badInput(`A part of ${text} is too small.`, remedy);
  return bytes;
}
