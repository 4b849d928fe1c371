import { sectionNamed } from "../elf.ts";
import type { Extent } from "../extent.ts";

export interface GoModule {
  path: string;
  /** A module that was built from a folder has none. */
  version?: string;
  /** The path that the program imports it by, if go.mod puts it in the place of another. */
  replaces?: string;
}

export interface GoBuild {
  /** The version of the compiler and its standard library, such as "1.26.2". */
  go: string;
  main?: GoModule;
  modules: GoModule[];
}

const MAGIC = "\xff Go buildinf:";
const HEADER_BYTES = 32;
const INLINE_STRINGS = 2;
/** The list of modules has a marker at each end. */
const MARKER_BYTES = 16;

/** What `go version -m` prints. Undefined for a program that is not Go's, and "unreadable" before Go 1.18. */
export function readGoBuild(program: Extent): GoBuild | "unreadable" | undefined {
  const section = sectionNamed(program, ".go.buildinfo");
  return section && (parseBuildInfo(section) ?? "unreadable");
}

export function parseBuildInfo(section: Buffer): GoBuild | undefined {
  if (section.toString("latin1", 0, MAGIC.length) !== MAGIC || !((section[15] ?? 0) & INLINE_STRINGS)) return undefined;
  const compiler = counted(section.subarray(HEADER_BYTES));
  const list = compiler && counted(compiler.rest);
  const go = /go(\d+(?:\.\d+)*(?:(?:rc|beta)\d+)?)/.exec(String(compiler?.value))?.[1];
  if (!list || !go) return undefined;

  const build: GoBuild = { go, modules: [] };
  for (const line of String(list.value.subarray(MARKER_BYTES, -MARKER_BYTES)).split("\n")) {
    const [kind, path = "", stated] = line.split("\t");
    const module = { path, version: stated && stated !== "(devel)" ? stated : undefined };
    if (kind === "mod") build.main = module;
    if (kind === "dep") build.modules.push(module);
    const replaced = kind === "=>" && build.modules.pop();
    // A folder's path would name nothing outside the builder's machine.
    if (replaced) build.modules.push(module.version ? { ...module, replaces: replaced.path } : { path: replaced.path });
  }
  return build;
}

/** Bytes that follow their count, which is written seven bits at a time. */
function counted(bytes: Buffer): { value: Buffer; rest: Buffer } | undefined {
  const start = bytes.subarray(0, 5).findIndex((byte) => byte < 0x80) + 1;
  const end = start + bytes.subarray(0, start).reduceRight((count, byte) => count * 0x80 + (byte & 0x7f), 0);
  return start > 0 && end <= bytes.length
    ? { value: bytes.subarray(start, end), rest: bytes.subarray(end) }
    : undefined;
}
