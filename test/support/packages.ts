import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../../src/shared/system/hash.ts";

export const contentOf = ({ name, version }) => `${name} ${version}`;

export function fakePackage(name, version = "1") {
  return {
    name,
    version,
    build: "any",
    hash: hashOf(contentOf({ name, version })),
    file: `${name}-${version}.tgz`,
    bytes: 10,
  };
}

/** Stand-ins for the package clients, over a mirror that has one version of every name. */
export function fakeClients({ versions = {}, write = (file, pkg) => writeFileSync(file, contentOf(pkg)) } = {}) {
  const calls = [];
  const offered = (name) => fakePackage(name, versions[name] ?? "1");
  const client = (source) => ({
    async resolve(request, prefer) {
      calls.push(`resolve ${source}`);
      const names = new Set(request.map((spec) => spec.replace(/(?<=.)[=@].*/, "").replace(/\W/g, "x")));
      return [...names].map(
        (name) => (source !== "debian" && prefer.find((pkg) => pkg.name === name)) || offered(name),
      );
    },
    async download(packages, folder) {
      mkdirSync(join(folder, "deep"), { recursive: true });
      for (const pkg of packages) {
        calls.push(`download ${pkg.name}`);
        write(join(folder, "deep", pkg.file), pkg);
      }
    },
    isFileOf: (pkg, name) => name === pkg.file,
    dropped:
      source === "debian"
        ? async (packages) => packages.filter((pkg) => offered(pkg.name).hash !== pkg.hash)
        : undefined,
  });
  return { debian: client("debian"), conda: client("conda"), npm: client("npm"), pip: client("pip"), calls };
}
