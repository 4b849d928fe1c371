import { basename, dirname, join } from "node:path";
import { which } from "zx";
import { installEngineTools } from "../engine/private-install.ts";
import type { Job } from "../job.ts";
import { type Lock, packagesOf } from "../lock/lock-file.ts";
import { exists, listFiles } from "../system/files.ts";
import { type BundledFile, sourceOf } from "./contents.ts";
import { neededLibraries } from "./elf.ts";

/** Podman, what it starts, Compose, and the settings that Podman looks for beside itself, such as its seccomp profile. */
const ENGINE_FILE = /^(bin\/(podman|conmon|runc|docker-compose)$|lib\/podman\/netavark$|(etc|share)\/containers\/)/;

/** The Node that the images have, unpacked on this machine. zstd comes with it. */
export function unpackRuntime(job: Job, lock: Lock): Promise<string> {
  return installEngineTools({ ...job, progress: () => {} }, runtimeAsEngine(lock));
}

/** Node is unpacked just as the engine is: relocatable, in a folder named for its packages. */
export function runtimeAsEngine(lock: Lock): Lock {
  return { ...lock, sets: { "conda/engine": { request: [], packages: packagesOf(lock, "conda/node") } } };
}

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

/** Each library is carried under the name that programs ask for, so a bundle needs no links. */
async function withLibraries(folder: string, programs: string[]): Promise<string[]> {
  const paths = new Set(programs);
  for (const path of paths) {
    for (const name of await neededLibraries(join(folder, path))) {
      if (await exists(join(folder, "lib", basename(name)))) paths.add(`lib/${basename(name)}`);
    }
  }
  return [...paths];
}

async function programFile(folder: string, area: string, path: string, compress: boolean): Promise<BundledFile> {
  const source = await sourceOf(join(folder, path), { compress, remedy: `Delete ${folder}, and run this again.` });
  return { ...source, path: `${area}/${path}`, executable: /^(bin|lib)\//.test(path) };
}
