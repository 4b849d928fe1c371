import fc from "fast-check";
import { expect, test } from "vitest";
import { debData } from "../../src/host/provision/images/deb.ts";
import { findDebianArchives, parseAptPlan, parseAptRecords } from "../../src/host/provision/packages/apt-records.ts";
import { parseNpmLock } from "../../src/host/provision/packages/npm.ts";

test("apt's records and plans are read back", () => {
  const record = fc.record({
    name: fc.stringMatching(/^[a-z][a-z0-9+.-]{1,9}$/),
    version: fc.stringMatching(/^(\d:)?\d[a-z0-9+.~-]{0,9}$/),
    hex: fc.stringMatching(/^[0-9a-f]{64}$/),
  });
  fc.assert(
    fc.property(fc.array(record), (list) => {
      const stanzas = list.map(
        (p) =>
          `Package: ${p.name}\nDescription: x\n Version: 0\nVersion: ${p.version}\nArchitecture: all\nSize: 7\nSHA256: ${p.hex}\n`,
      );
      const parsed = parseAptRecords(stanzas.join("\n"));
      expect(parsed.map(({ name, version, hash }) => ({ name, version, hex: hash.slice(7) }))).toEqual(list);
      expect(parsed.some(({ file }) => file.includes(":"))).toBe(false);
      const plan = list.map((p) => `Inst ${p.name} (${p.version} Debian:13 [all])\nConf ${p.name} (${p.version} x)\n`);
      expect(parseAptPlan(plan.join(""))).toEqual(list.map((p) => `${p.name}=${p.version}`));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("Debian's archives are told from a vendor's", () => {
  const lines = [
    "http://vendor.invalid/debian/ bookworm main",
    "http://m.invalid/debian-security/ bookworm-security main",
    "http://m.invalid/debian/ bookworm main",
  ];
  expect(findDebianArchives(lines.join("\n"))).toEqual({
    main: "http://m.invalid/debian/",
    security: "http://m.invalid/debian-security/",
  });
  expect(findDebianArchives("http://m.invalid/ubuntu/ noble main").main).toBeUndefined();
});

test("an npm lock keeps its nesting, loses other systems' packages, and needs hashes", () => {
  const integrity = `sha512-${Buffer.alloc(64, 1).toString("base64")}`;
  const lock = (packages) => JSON.stringify({ packages: { "": {}, ...packages } });
  const parsed = parseNpmLock(
    lock({
      "node_modules/a/node_modules/@s/b": { version: "1.0.0", integrity },
      "node_modules/mac": { version: "1.0.0", integrity, optional: true, os: ["darwin"] },
      "node_modules/musl": { version: "1.0.0", integrity, optional: true, libc: ["musl"] },
    }),
    "linux-64",
  );
  expect(parsed).toMatchObject([{ name: "@s/b", file: "s-b-1.0.0.tgz", hash: `sha512:${"01".repeat(64)}` }]);
  expect(() => parseNpmLock(lock({ "node_modules/a": { version: "1.0.0" } }), "linux-64")).toThrow(/no SHA-512/);
  const forArm = lock({ "node_modules/a": { version: "1.0.0", integrity, cpu: ["arm64"] } });
  expect(parseNpmLock(forArm, "linux-aarch64")).toHaveLength(1);
  expect(() => parseNpmLock(forArm, "linux-64")).toThrow("There is no build of a.");
});

test("a .deb gives its data member, and a cut one an error", () => {
  const member = (name, data) =>
    Buffer.concat([Buffer.from(name.padEnd(48) + `${data.length}`.padEnd(12)), data, Buffer.alloc(data.length % 2)]);
  fc.assert(
    fc.property(fc.uint8Array(), fc.uint8Array({ minLength: 2 }), (control, data) => {
      const deb = Buffer.concat([
        Buffer.from("!<arch>\n"),
        member("control.tar.xz", control),
        member("data.tar.xz", data),
      ]);
      expect(debData(deb)).toEqual(Buffer.from(data));
      expect(() => debData(deb.subarray(0, -2))).toThrow(/not a Debian package/);
    }),
    { seed: 1 },
  );
});
