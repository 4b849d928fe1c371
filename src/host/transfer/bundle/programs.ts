import { basename, dirname, join } from "node:path";
import { which } from "zx/core";
import { AirlabError } from "../../../shared/error.ts";
import { exists, listFiles } from "../../../shared/system/files.ts";
import { type BundledFile, sourceOf } from "./contents.ts";
import { neededLibraries } from "./elf.ts";

/** Podman, what it starts, Compose, and the settings that Podman looks for beside itself, such as its seccomp profile. */
const ENGINE_FILE = /^(bin\/(podman|conmon|runc|docker-compose)$|lib\/podman\/netavark$|(etc|share)\/containers\/)/;

export async function runtimeFiles(folder: string): Promise<BundledFile[]> {
  // install.sh has no zstd until it has copied this one.
  const plain = await withLibraries(folder, ["bin/zstd"]);
  const paths = await withLibraries(folder, ["bin/zstd", "bin/node"]);
  return Promise.all(paths.map((path) => programFile(folder, "runtime", path, !plain.includes(path))));
}

export async function engineFiles(folder: string): Promise<BundledFile[]> {
  const wanted = (await listFiles(folder)).filter((path) => ENGINE_FILE.test(path));
  const paths = await withLibraries(folder, wanted);
  return Promise.all(paths.map((path) => programFile(folder, "engine", path, true)));
}

/** A zstd that did not come from the bundle in hand: the one beside this Node, or the machine's. */
export async function findZstd(): Promise<string | undefined> {
  const beside = join(dirname(process.execPath), "zstd");
  return (await exists(beside)) ? beside : ((await which("zstd", { nothrow: true })) ?? undefined);
}

export async function requireZstd(): Promise<string> {
  const zstd = await findZstd();
  if (zstd) return zstd;
  throw new AirlabError("zstd is not installed, or not on PATH.", "Install zstd, or use the installed airlab.");
}

/** Each library is carried under the name that programs ask for, so a bundle needs no links. */
async function withLibraries(folder: string, programs: string[]): Promise<string[]> {
  const paths = new Set(programs);
  for (const path of paths) {
    for (const name of neededLibraries(join(folder, path))) {
      if (await exists(join(folder, "lib", basename(name)))) paths.add(`lib/${basename(name)}`);
    }
  }
  return [...paths];
}

async function programFile(folder: string, area: string, path: string, compress: boolean): Promise<BundledFile> {
  const source = await sourceOf(join(folder, path), { compress, remedy: `Delete ${folder}, and run this again.` });
  return { ...source, path: `${area}/${path}`, executable: /^(bin|lib)\//.test(path) };
}
