import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { $ } from "zx";
import { storePath } from "../../src/host/provision/packages/store.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { folderWith } from "./folders.ts";

const hex = (hash) => hash.replace("sha256:", "");

/** A Debian archive, signed by a new key, and a conda channel. They have these packages of `home`'s store. */
export async function mirrorOf(home, { debian, conda }) {
  const index = debian
    .map(
      (pkg) =>
        `Package: ${pkg.name}\nVersion: ${pkg.version}\nArchitecture: ${pkg.build}\nFilename: pool/${pkg.file}\nSize: ${pkg.bytes}\nSHA256: ${hex(pkg.hash)}\n`,
    )
    .join("\n");
  const records = conda.map(({ file, name, version, build, hash, bytes, path }) => [
    file,
    { name, version, build, build_number: 0, depends: [], sha256: hex(hash), size: bytes, subdir: path },
  ]);
  const stored = (pkg) => readFileSync(storePath(home, pkg.hash));
  const folder = folderWith({
    "debian/dists/trixie/main/binary-amd64/Packages": index,
    "debian/dists/trixie/Release": `Codename: trixie\nDate: ${new Date(Date.now() - 1e6).toUTCString()}\nArchitectures: amd64\nComponents: main\nSHA256:\n ${hex(hashOf(index))} ${index.length} main/binary-amd64/Packages\n`,
    "conda-forge/linux-64/repodata.json": JSON.stringify({
      info: { subdir: "linux-64" },
      "packages.conda": Object.fromEntries(records),
    }),
    "conda-forge/noarch/repodata.json": JSON.stringify({ info: { subdir: "noarch" }, packages: {} }),
    ...Object.fromEntries(debian.map((pkg) => [`debian/pool/${pkg.file}`, stored(pkg)])),
    ...Object.fromEntries(conda.map((pkg) => [`conda-forge/${pkg.path}/${pkg.file}`, stored(pkg)])),
  });
  mkdirSync(join(folder, "keys"), { mode: 0o700 });
  const run = $({
    quiet: true,
    cwd: join(folder, "debian/dists/trixie"),
    env: { ...process.env, GNUPGHOME: join(folder, "keys") },
  });
  await run`gpg --batch --passphrase '' --quick-generate-key mirror.invalid ed25519 sign never`;
  await run`gpg --batch --clearsign --output InRelease Release`;
  await run`gpg --output ${join(folder, "keyring")} --export`;
  await run`gpgconf --kill all`;
  return { folder, keyring: readFileSync(join(folder, "keyring")) };
}

const SERVER = `
import { readFile } from "node:fs";
import { createServer } from "node:http";
const server = createServer(({ url }, response) =>
  readFile("." + decodeURIComponent(url), (error, body) => {
    response.statusCode = error ? 404 : 200;
    response.end(body);
  }),
);
server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;

/** Serves a folder on the loopback of the network namespace that `prefix` enters, and returns its address. */
export async function serveFolder(folder, prefix) {
  writeFileSync(join(folder, "server.mjs"), SERVER);
  await $`${prefix} ip link set lo up`;
  const [program, ...args] = [...prefix, process.execPath, "server.mjs"];
  const server = spawn(program, args, { cwd: folder });
  onTestFinished(() => void server.kill());
  return `http://127.0.0.1:${Number(await once(server.stdout, "data"))}`;
}
