import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { unpackPrograms } from "../../src/host/lab/engine/private-install.ts";
import { readLock } from "../../src/host/provision/lock/lock-file.ts";
import { runtimeFiles } from "../../src/host/transfer/bundle/programs.ts";
import { generateKey } from "../../src/host/transfer/bundle/sign.ts";
import { readKeys } from "../../src/host/transfer/bundle/trust.ts";
import { verifyBundle } from "../../src/host/transfer/bundle/verify.ts";
import { writeBundle } from "../../src/host/transfer/bundle/write.ts";
import { installBundle } from "../../src/host/transfer/install/install.ts";
import { placeOf, readInstalled } from "../../src/host/transfer/install/versions.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { folderWith } from "./folders.ts";
import { testJob } from "./home.ts";
import { folderMachine, PART_BYTES, syntheticContents } from "./synthetic-bundle.ts";

async function lockedZstd() {
  const runtime = await unpackPrograms(testJob(), await readLock(asset("lab.lock.json")), "conda/node");
  const program = join(runtime, "bin/zstd");
  // A script stands for the program, which would fill many parts of a synthetic bundle.
  return { program, runtime, text: `#!/bin/sh\nexec '${program}' "$@"\n` };
}

/** A builder, a key and a workstation, in a folder whose name is awkward. */
export async function bundleBench({ realZstd = false } = {}) {
  const root = folderWith({}, "airlab 束 '$x-");
  const { program, runtime, text } = await lockedZstd();
  writeFileSync(join(root, "zstd"), text);
  const script = { file: join(root, "zstd"), hash: hashOf(text), bytes: text.length, compress: false };
  const files = realZstd
    ? (await runtimeFiles(runtime)).filter(({ compress }) => !compress)
    : [{ ...script, path: "runtime/bin/zstd", executable: true }];
  const key = join(root, "key");
  await generateKey(key);
  const [builder, job] = [testJob(join(root, "builder")), testJob(join(root, "home"))];
  const shell = { binFolder: join(root, "user/.local/bin"), userHome: join(root, "user"), path: "/usr/bin" };
  const contents = (variant) => syntheticContents(join(root, "sources"), { program, files }, variant);
  const bench = {
    root,
    key,
    job,
    builder,
    shell,
    contents,
    bundleOptions: { sign: key, partBytes: PART_BYTES },
    installOptions: { trust: `${key}.pub`, shell },
    write: (name, what = contents(), options = {}) =>
      writeBundle(builder, what, join(root, name), { ...bench.bundleOptions, ...options }),
    make: async (name, variant, options) => (await bench.write(name, contents(variant), options)).folder,
    verify: async (folder) => verifyBundle(job, folder, { keys: await readKeys(`${key}.pub`, folder), zstd: program }),
    install: (folder, options = {}, machine = folderMachine()) =>
      installBundle(job, machine, folder, { ...bench.installOptions, ...options }),
  };
  return bench;
}

export function manifestIn(folder) {
  return JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
}

export function flipBit(file, at = 0.5, bit = 0) {
  const bytes = readFileSync(file);
  bytes[Math.min(Math.floor(bytes.length * at), bytes.length - 1)] ^= 1 << bit;
  writeFileSync(file, bytes);
}

/** Something for each file that changes when the file is written again. */
export async function stamps(folder) {
  const entries = (await listFiles(folder)).map((path) => {
    const { ino, mtimeNs } = statSync(join(folder, path), { bigint: true });
    return [path, `${ino} ${mtimeNs}`];
  });
  return Object.fromEntries(entries);
}

/** Checks every file of the current version, and returns its id. */
export async function wholeCurrent(home) {
  const { current } = await readInstalled(home);
  expect(current !== undefined).toBe(existsSync(join(home.root, "installed/current")));
  for (const file of current?.manifest.files ?? []) {
    expect(hashOf(readFileSync(placeOf(home, current, file))), file.path).toBe(file.hash);
  }
  if (current) expect(readFileSync(join(home.root, "stand-in/audits"), "utf8")).toContain(current.id);
  return current?.id;
}
