import { readFileSync } from "node:fs";
import { basename } from "node:path";

export const VERILOG = /\.(s?vh?|svi|sva|inc|h)$/i;
export const C_SOURCE = /\.(c|cc|cpp|cxx)$/i;
export const HAS_COCOTB_TESTS = /\bcocotb\.(test|parametrize)\b|\bTestFactory\b|@(pyuvm\.)?test\b/;

export type FileKind = "verilog" | "c" | "python" | "waivers" | "other";

/** What a listed file is. A .h is Verilog's, unless it has C's directives. */
export function kindOfFile(path: string): FileKind {
  if (C_SOURCE.test(path) || /\.(hh|hpp|hxx)$/i.test(path)) return "c";
  if (/\.h$/i.test(path) && /^\s*#\s*(include|define|if|pragma)/m.test(readFileSync(path, "utf8"))) return "c";
  if (/\.py$/i.test(path)) return "python";
  if (/\.vlt$/i.test(path)) return "waivers";
  return /\.(so|a|o|vhdl?|ya?ml|core)$/i.test(path) ? "other" : "verilog";
}

/** Under `data`, only these endings make a list. */
export const isPlainList = (path: string): boolean => /\.(f|flist|lst)$/i.test(path);

export const isFileList = (path: string): boolean =>
  isPlainList(path) ||
  /\.(vc|vf|fl|list|files)$/i.test(path) ||
  (/^(flist|filelist)/i.test(basename(path)) && !VERILOG.test(path) && kindOfFile(path) === "verilog");
